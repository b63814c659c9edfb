"""The browser game: one HTML file, with the referee and the CPU players as WebAssembly."""

// The page's time stands still, but for `passTime`. Playwright's clock replays its whole past at each reload.

(() => {
  let [time, lastId] = [0, 0];
  const timers = new Map();
  Object.defineProperty(Event.prototype, "timeStamp", { get: () => time });
  window.setTimeout = (run, ms = 0) => (timers.set(++lastId, { run, due: time + ms }), lastId);
  window.clearTimeout = (id) => timers.delete(id);
  window.passTime = (ms) => {
    const end = time + ms;
    for (;;) {
      const [id, timer] = [...timers].sort(([, a], [, b]) => a.due - b.due)[0] ?? [];
      if (!timer || timer.due > end) break;
      timers.delete(id);
      time = timer.due;
      timer.run();
    }
    time = end;
  };
})();

// Sounds, made on the spot from short tones.

/** Each tone is a pitch in hertz, a start and a length in seconds, and a loudness. */
const SOUNDS = {
  discard: [[1900, 0, 0.03, 0.1], [620, 0, 0.05, 0.16]],
  call: [[587, 0, 0.14, 0.1], [784, 0.08, 0.22, 0.1]],
  riichi: [[784, 0, 0.3, 0.09], [1175, 0.1, 0.3, 0.09], [1568, 0.2, 0.55, 0.07]],
  win: [[523, 0, 0.3, 0.1], [659, 0.1, 0.3, 0.1], [784, 0.2, 0.3, 0.1], [1047, 0.3, 0.8, 0.1]],
  ask: [[988, 0.06, 0.2, 0.06]],
};

let speaker = null;

/** A browser allows sound only once the person has touched the page. */
function wakeSpeaker() {
  if (!settings.sound || !window.AudioContext || !navigator.userActivation?.hasBeenActive) return;
  speaker ??= new AudioContext();
  if (speaker.state === "suspended") speaker.resume();
}

function playSound(name) {
  if (!settings.sound || speaker?.state !== "running") return;
  for (const [frequency, delay, length, loudness] of SOUNDS[name]) {
    const start = speaker.currentTime + delay;
    const tone = new OscillatorNode(speaker, { type: "triangle", frequency });
    const volume = new GainNode(speaker);
    volume.gain.setValueAtTime(loudness, start).exponentialRampToValueAtTime(0.001, start + length);
    tone.connect(volume).connect(speaker.destination);
    tone.start(start);
    tone.stop(start + length);
  }
}

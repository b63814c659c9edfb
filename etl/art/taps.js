// The one guard against double taps and double clicks, whose second half would land on whatever the first revealed.

const SECOND_TAP = { ms: 500, pixels: 30 };
let lastTap = null;

/** Note a tap that may change what lies under the finger. `what` says what it hit. */
function noteTap({ detail, timeStamp, clientX, clientY }, what) {
  if (detail > 0) lastTap = { what, time: timeStamp, x: clientX, y: clientY };
}

/** A click that a key makes has a `detail` of 0. */
function isSecondTap({ detail, timeStamp, clientX, clientY }) {
  if (detail === 0 || !lastTap) return false;
  return timeStamp - lastTap.time < SECOND_TAP.ms && Math.hypot(clientX - lastTap.x, clientY - lastTap.y) < SECOND_TAP.pixels;
}

// Asks for frames at 30 a second, with never more than two on the way.

/** The top speed, which takes as many steps as fit in a frame. */
export const FASTEST = 6;

/** @type {(ask: Ask, onFrame: (frame: Frame, bytes: Bytes) => void) => Player} */
export function createPlayer(ask, onFrame) {
  let stepsAFrame = 1, stepsDue = 0, pending = 0, stale = true, finished = false, replaying = false;

  /** @param {Values} options */
  async function fetchFrame(options) {
    pending++;
    stale = false;
    const [frame, bytes] = await ask({ type: "frame", ...options });
    pending--;
    if (frame.error) return;
    ({ finished, replaying } = frame);
    if (frame.replay_ended) player.playing = false;
    onFrame(frame, bytes);
  }

  function tick() {
    if (pending >= (replaying ? 1 : 2) || player.suspended || document.hidden) return;
    if (player.playing && !finished) stepsDue += player.speed === FASTEST ? 1e6 : stepsAFrame * 2 ** player.speed;
    const steps = Math.floor(stepsDue);
    stepsDue -= steps;
    if (steps || stale || replaying) fetchFrame({ steps });
  }

  const timer = setInterval(tick, 1000 / 30);
  /** @type {Player} */
  const player = {
    playing: true,
    speed: 0,
    suspended: true,
    refresh: () => (stale = true),
    step: () => fetchFrame({ steps: 1, past_end: true }),
    close: () => clearInterval(timer),
    setScene(scene) {
      [stepsAFrame, finished, stale] = [scene.steps_a_frame, false, true];
      player.suspended = Boolean(scene.still);
    },
  };
  return player;
}

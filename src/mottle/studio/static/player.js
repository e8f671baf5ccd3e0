// Asks for frames at 30 a second, with never more than two on the way.

export const FASTEST = 6;

export function createPlayer(ask, onFrame) {
  const player = { playing: true, speed: 0, held: false };
  let base = 1, owed = 0, underWay = 0, stale = true, resting = false, catchingUp = false;

  async function request(message) {
    underWay++;
    stale = false;
    const [frame, bytes] = await ask({ type: "frame", ...message });
    underWay--;
    if (frame.error) return;
    [resting, catchingUp] = [frame.resting, frame.catching_up];
    if (frame.arrived) player.playing = false;
    onFrame(frame, bytes);
  }

  function tick() {
    if (underWay >= (catchingUp ? 1 : 2) || player.held || document.hidden) return;
    if (player.playing && !resting) owed += player.speed === FASTEST ? 1e6 : base * 2 ** player.speed;
    const steps = Math.floor(owed);
    owed -= steps;
    if (steps || stale || catchingUp) request({ steps });
  }

  const timer = setInterval(tick, 1000 / 30);
  return Object.assign(player, {
    refresh: () => (stale = true),
    step: () => request({ steps: 1, past_rest: true }),
    close: () => clearInterval(timer),
    setScene(scene) {
      base = scene.steps_a_frame;
      [resting, stale] = [false, true];
    },
  });
}

// The slider over a training's checkpoints, and the button that plays them.
/** @import { View } from "../types.js" */
/** @import { Session } from "../session/explorer.js" */
/** @import { Control } from "./choices.js" */
import { make, toggleButton } from "../painting/dom.js";
import { everyOption, options } from "../view/view.js";
import { field, slider } from "./choices.js";

const PLAY_MILLISECONDS = 900;

/** Return the checkpoint after the view's: the first after the kept epoch, and null at the end.
 * @param {View} view */
function nextEpoch(view) {
  return options(view, "epoch").find((epoch) => view.epoch === null || epoch > view.epoch) ?? null;
}

/** Make the controls of the replay.
 * @param {Session} session @returns {Control} */
export function createReplay(session) {
  /** @type {object | null} Stands for the replay that is running. */
  let playing = null;

  /** Stop the replay where it is. */
  function stop() {
    playing = null;
    playButton.textContent = "Play";
  }

  /** Show the checkpoints in turn, as one step for Back, until the kept epoch or a stop. */
  async function play() {
    const thisReplay = {};
    playing = thisReplay;
    playButton.textContent = "Pause";
    for (let step = 0; playing === thisReplay; step++) {
      const epoch = nextEpoch(session.view());
      const refusal = await session.change({ epoch }, { replace: step > 0 });
      if (epoch === null || refusal) break;
      await new Promise((resume) => setTimeout(resume, PLAY_MILLISECONDS));
    }
    if (playing === thisReplay) stop();
  }

  const playButton = toggleButton("Play", () => (playing ? stop() : play()), {
    className: "sg-play",
    title: "Replay training, checkpoint by checkpoint",
  });
  session.onLeaving.push(stop);
  const epochs = slider(
    field(session, "epoch", "Epoch", {
      help: "Checkpoints of training, and then the epoch that validation kept. Only the first seed of a model that was trained here can have checkpoints",
      every: [...everyOption(session.run, "epoch"), null],
      options: (view) => [...options(view, "epoch"), null],
      words: (epoch) => `${epoch ?? "kept"}`,
      choose(epoch, replace) {
        stop();
        return session.change({ epoch }, { replace });
      },
    }),
  );
  const element = make(
    "div",
    { className: "sg-control", hidden: epochs.element.hidden },
    epochs.element,
    session.host.isApp && playButton,
  );
  return {
    element,
    update(view) {
      epochs.update(view);
      playButton.disabled = !options(view, "epoch").length;
    },
  };
}

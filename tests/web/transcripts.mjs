// Plays a transcript to the page's guest. test_transcripts.py describes the steps, and plays them to a peer's.

import { checked } from "../../page/src/net/events.js";
import { Member } from "../../page/src/net/member.js";
import { Reconnection } from "../../page/src/net/reconnection.js";

export function playTranscript(steps) {
  let outcome;
  let reconnection = null;
  let now = 0;
  const show = (event) => outcome.shows.push(event);
  const wish = { name: "Bob", watch: false, device: "d" };
  const member = new Member(wish, (command) => outcome.sends.push(command), show);
  const failure = (code) => code && { code, message: code };

  return steps.map((step) => {
    outcome = { sends: [], shows: [], asks: null };
    if ("hears" in step) {
      reconnection = null;
      member.receive(checked(step.hears));
    } else if ("does" in step) {
      member.submit(step.does);
    } else if ("loses_host" in step) {
      member.loseHost();
      reconnection = new Reconnection(member, now);
      reconnection.explain(failure(step.loses_host)).forEach(show);
    } else if ("refused" in step) {
      reconnection.hearRefusal(failure(step.refused), reconnection.provesCode(now), now).forEach(show);
    } else {
      now += step.waits * 1000;
    }

    if (reconnection?.state(now) === "GIVING_UP") {
      member.giveUp();
      show(reconnection.farewell());
    } else if (reconnection) {
      outcome.asks = { proves: reconnection.provesCode(now) ? "code" : "seat", ...reconnection.greeting(now) };
    }
    return outcome;
  });
}

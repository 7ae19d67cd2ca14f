// The ways into a room that is already there: its code, an invitation, and resuming one's own.

import { Button, CodeInput, Form, Problem } from "../components/controls.jsx";
import { readCode } from "../net/codes.js";
import { linkTo } from "../net/link.js";
import { explanation, farewell } from "../wording.js";
import { Cover } from "./covers.jsx";
import { Progress, useEntering } from "./entering.jsx";
import { useStart } from "./context.js";

/** @import { Invitation, RoomSummary } from "../protocol.js" */

export function JoinForm() {
  const { store, view, start } = useStart();
  const { problem, busyWith, settleName } = useEntering();
  const isLooking = view.waits.has("finding");
  const refusal = problem || (!isLooking && view.refusal?.message);
  const hadNoSeat = !isLooking && view.foundNoSeat;

  /**
   * @param {string} code
   * @param {boolean} watch
   */
  async function join(code, watch) {
    // A tab's player only hosts. The guests' page joins, and asks for a name itself.
    if (start.inTab) location.assign(linkTo(start.profile?.directory ?? location.origin, readCode(code)));
    else if (!isLooking && (await settleName())) store.send({ action: "join", code, watch });
  }

  /** @param {{ currentTarget: HTMLButtonElement }} event */
  const watch = ({ currentTarget: { form } }) => busyWith(() => join(form?.code.value, true));

  return (
    <Form class="join" onSubmit={({ code }) => busyWith(() => join(code, false))}>
      <label>
        <span>Code</span>
        <CodeInput />
      </label>
      <button>Join</button>
      <div class="stack join-news">
        <Progress isBusy={isLooking} />
        {isLooking && <Button onClick={() => store.send({ action: "leave" })}>Stop looking</Button>}
        {refusal && <Problem>{refusal}</Problem>}
        {hadNoSeat && <Button onClick={watch}>Watch</Button>}
      </div>
    </Form>
  );
}

export function Notices() {
  const { unwantedEnd: end, savedRoom, invitations } = useStart().start;
  return (
    <div class="stack notices" aria-live="polite">
      {end && (
        <p class="notice">
          <b>{farewell(end)}.</b> {explanation(end.reason, end.message, farewell(end))}
        </p>
      )}
      {invitations.map((invitation) => (
        <InvitationNotice key={invitation.id} {...invitation} />
      ))}
      {savedRoom && <ResumeNotice {...savedRoom} />}
    </div>
  );
}

/** @param {RoomSummary} props */
function ResumeNotice({ code, game, title, playing }) {
  const { problem, isBusy, busyWith, enter } = useEntering();
  return (
    <div class="notice">
      <Cover name={game} />
      <div class="notice-text">
        <b>
          Your room {code} is waiting{title && <bdi>, with {title}</bdi>}
        </b>
        <p>
          {playing ? "The match goes on where it stopped." : "Its link still works, and its seats are held."}
        </p>
        <Progress isBusy={isBusy} />
        {problem && <Problem>{problem}</Problem>}
      </div>
      <Button class="primary" onClick={() => busyWith(() => enter({ action: "resume" }))}>
        Resume
      </Button>
    </div>
  );
}

/** @param {Invitation} props */
function InvitationNotice({ id, from, game, verified }) {
  const { store, start } = useStart();
  const { problem, isBusy, busyWith, settleName } = useEntering();
  // An invitation that fails is withdrawn, and this notice with it, so the refusal is left to a toast.
  const accept = () => busyWith(async () => (await settleName()) && store.send({ action: "accept", id }));
  return (
    <div class="notice">
      <Cover name={game} />
      <div class="notice-text">
        <b>
          <bdi>{from}</bdi> invites you to <bdi>{start.titleOf(game)}</bdi>
        </b>
        {!verified && <p>They are on your network, where anyone can give any name.</p>}
        <Progress isBusy={isBusy} />
        {problem && <Problem>{problem}</Problem>}
      </div>
      <Button onClick={() => store.send({ action: "decline", id })}>Decline</Button>
      <Button class="primary" onClick={accept}>
        Accept
      </Button>
    </div>
  );
}

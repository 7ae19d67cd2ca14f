// The parts of a room that need a peer behind the page: its QR code, its shared ports, Start, and one keyboard.

import { Avatar } from "../components/art.jsx";
import { useRoom } from "../components/context.js";
import { CommandButton, CopyButton, autofocus } from "../components/controls.jsx";
import { listed, readyPlayers } from "../wording.js";

const QR_BORDER = 4;

/** @param {{ modules: string[] }} props */
export function QrCode({ modules }) {
  const runs = modules.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map((run) => `M${run.index} ${y + 0.5}h${run[0].length}`),
  );
  const side = modules.length + 2 * QR_BORDER;
  return (
    <svg
      class="qr"
      viewBox={`${-QR_BORDER} ${-QR_BORDER} ${side} ${side}`}
      role="img"
      aria-label="QR code of the link"
    >
      <path d={runs.join("")} />
    </svg>
  );
}

/** Tells a guest which addresses to give their game, and tells the host who is using them. */
export function SharedPorts() {
  const { shares, shareUsers, hosting } = useRoom().room;
  const ports = [...new Set(shares.map(({ address }) => address))].map((address) => {
    const alike = shares.filter((share) => share.address === address);
    return {
      address,
      port: `port ${alike[0].port} (${listed(alike.map(({ protocol }) => protocol.toUpperCase()))})`,
    };
  });
  return (
    <section class="card stack shares" aria-label="Shared ports">
      {hosting ? (
        <>
          <b>You share {ports.map(({ port }) => port).join(", ")}.</b>
          <p>{shareUsers.length ? `In use by ${listed(shareUsers)}.` : "Not in use now."}</p>
        </>
      ) : (
        <>
          <b>In your game, connect to</b>
          {ports.map(({ address, port }) => (
            <>
              <p class="code">{address}</p>
              <CopyButton text={address} label="Copy the address" />
              <small class="faint">For the host’s {port}</small>
            </>
          ))}
        </>
      )}
    </section>
  );
}

export function StartButton() {
  const { state } = useRoom();
  if (!state.game) return null;
  const ready = state.phase !== "playing" && readyPlayers(state) >= state.min_players;
  return (
    <CommandButton class="primary" disabled={!ready} command={{ action: "start" }}>
      Start
    </CommandButton>
  );
}

/** When players share one keyboard, this hides the match until the next of them is ready. */
export function PassKeyboard() {
  const { store, room } = useRoom();
  return (
    <main class="door stack">
      {room.match.ask && <Avatar name={room.match.ask.player} />}
      <h1>{room.match.passKeyboard}</h1>
      <button ref={autofocus} class="primary" onClick={() => store.takeKeyboard()}>
        Ready
      </button>
    </main>
  );
}

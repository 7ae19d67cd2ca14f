// The picture on each game's box. A bundled game has its own, by its name, which no other game can have.

import { checksum } from "../components/art.jsx";

/** @import { VNode } from "preact" */

const NIGHT = "#1e1b3a";
const WHITE = "#fff";
const CREAM = "#fff6df";
const SUN = "#ffd166";
const CORAL = "#ff6b6b";
const RED = "#d92d4b";
const SKY = "#7cc7ff";
const BLUE = "#2563d9";
const LIME = "#a5e07e";
const MINT = "#66e0d0";
const LILAC = "#d0a3ff";
const VIOLET = "#5636e0";
const PEACH = "#ffab70";
const PINK = "#ff9ed6";
const PLAIN_GROUNDS = [CORAL, SKY, LIME, SUN, LILAC, PEACH, MINT, PINK];

const HEART = "M0 8C-14-1-7-12 0-5C7-12 14-1 0 8";
const SPADE = "M0-9C-14 1-7 9-1 4L-3 10h6L1 4C7 9 14 1 0-9";
const SPARK = "M0-6Q1-1 6 0Q1 1 0 6Q-1 1-6 0Q-1-1 0-6";
const EIGHT = "M0-1a3.2 3.2 0 1 1 .1 0a4 4 0 1 1-.2 0";
const DISCS = [".....y.", "...ry..", "..ryr..", ".ryyry."];

/** @param {{ d: string, ink?: string, width?: number, at?: string }} props */
const Line = ({ d, ink = NIGHT, width = 3, at }) => (
  <path d={d} fill="none" stroke={ink} stroke-width={width} transform={at} />
);

/** @param {{ ink: string, places: [x: number, y: number, size: number][] }} props */
const Sparks = ({ ink, places }) => (
  <>
    {places.map(([x, y, size]) => (
      <path d={SPARK} fill={ink} transform={`translate(${x} ${y}) scale(${size})`} />
    ))}
  </>
);

/** @param {{ turn: number, suit: string, ink: string }} props */
const Eight = ({ turn, suit, ink }) => (
  <g transform={`rotate(${turn} 80 128)`}>
    <rect x="57" y="15" width="46" height="66" rx="6" fill={WHITE} stroke="#0003" />
    <Line d={EIGHT} ink={ink} width={2.2} at="translate(66 28)" />
    <path d={suit} fill={ink} transform="translate(80 54) scale(1.4)" />
  </g>
);

/** @param {{ turn: number }} props */
const Sword = ({ turn }) => (
  <g transform={`rotate(${turn} 80 54)`}>
    <path d="M80 2l7 11v58H73V13z" fill={WHITE} />
    <path d="M80 2l7 11v58h-7z" fill="#d5dcf0" />
    <Line d="M80 74v17" width={7} />
    <Line d="M66 72h28" ink={SUN} width={7} />
    <circle cx="80" cy="94" r="5" fill={SUN} />
  </g>
);

/**
 * Each has its ground and its picture. They stand on the shelf in this order.
 * @type {Record<string, [string, () => VNode]>}
 */
const COVERS = {
  quiz: [
    VIOLET,
    () => (
      <>
        <circle cx="46" cy="50" r="29" fill={SUN} />
        <Line d="M36 42a10 10 0 1 1 15 9q-5 3-5 7M46 68v.1" width={6.5} />
        {[CORAL, SKY, WHITE, PINK].map((ink, row) => (
          <rect x="86" y={17 + 18 * row} width={[40, 28, 58, 34][row]} height="13" rx="6.5" fill={ink} />
        ))}
        <Line d="M129 59.5l3 3 6-6" ink="#13713c" width={2.6} />
      </>
    ),
  ],
  doodle: [
    PINK,
    () => (
      <>
        <g transform="rotate(-6 72 50)">
          <rect x="30" y="13" width="84" height="74" rx="5" fill={WHITE} />
          <Line d="M52 44l-1-19 14 10q7-2 14 0l13-10v20q7 27-20 28T52 44" ink={VIOLET} />
          <Line d="M63 49v2M81 49v2M66 59q3 4 6 0q3 4 6 0M55 57l-14-2M56 62l-13 5M89 57l14-2" width={2.4} />
        </g>
        <g transform="rotate(32 112 74)">
          <rect x="106" y="10" width="12" height="12" rx="3" fill={RED} />
          <path d="M106 19h12v43h-12z" fill={SUN} />
          <path d="M106 62h12l-6 14z" fill={CREAM} />
          <path d="M109.5 70h5l-2.5 6z" fill={NIGHT} />
        </g>
      </>
    ),
  ],
  punchline: [
    SUN,
    () => (
      <>
        <path d="M26 14h62q10 0 10 10v20q0 10-10 10H42L28 66V54h-2q-10 0-10-10V24q0-10 10-10" fill={WHITE} />
        <Line d="M28 28h44M28 41h14" width={4} />
        <Line d="M51 43h8M65 43h8M79 43h7" ink={RED} />
        <g transform="rotate(14 114 60)">
          <circle cx="114" cy="60" r="29" fill={CORAL} />
          <Line d="M98 49l8 4-8 4M130 49l-8 4 8 4" />
          <path d="M100 64h28q-1 16-14 16t-14-16" fill={NIGHT} />
          <path d="M107 77q7-8 14 0q-7 5-14 0" fill={PINK} />
        </g>
      </>
    ),
  ],
  werewolf: [
    "#2b2766",
    () => (
      <>
        <Sparks
          ink={CREAM}
          places={[
            [20, 20, 0.8],
            [138, 18, 0.6],
            [146, 48, 0.8],
            [30, 50, 0.5],
          ]}
        />
        <circle cx="80" cy="47" r="38" fill={CREAM} />
        <path
          d="M0 100V86l9-9 9 9v5l8-22 9 25 17-1q2-12 6-18l-9-3 6-8-5-6 7-5-1-31 17 17q7-2 14 0l17-17-1 31 7 5-5 6 6 8-9 3q4 6 6 18l16 1v-9l10-9 10 9v6l7-20 9 22v7z"
          fill="#14132a"
        />
        <path d="M63 52l13 6q-10 4-13-6M97 52l-13 6q10 4 13-6" fill={SUN} />
        <path d="M75 67h10l-5 6z" fill="#8580c4" />
        <path d="M70 76l6 1-3 8zM90 76l-6 1 3 8z" fill={WHITE} />
      </>
    ),
  ],
  crazy_eights: [
    "#1a8a5a",
    () => (
      <>
        <Eight turn={-21} suit={SPADE} ink={NIGHT} />
        <Eight turn={0} suit="M0-10l7 10-7 10-7-10z" ink={RED} />
        <Eight turn={21} suit={HEART} ink={RED} />
      </>
    ),
  ],
  chess: [
    "#e9c79a",
    () => (
      <>
        <path
          d="M0 0h160v20H0zM0 40h160v20H0zM0 80h160v20H0zM0 0h20v100H0zM40 0h20v100H40zM80 0h20v100H80zM120 0h20v100h-20z"
          fill="#d9a96c"
          fill-rule="evenodd"
        />
        <g fill={WHITE} stroke={NIGHT} stroke-width="2.5">
          <path d="M55 10v16M49 16h12" stroke-width="3.5" />
          <path d="M47 47l-6-17q14-9 28 0l-6 17q0 20 8 31H39q8-11 8-31" />
          <rect x="42" y="45" width="26" height="6" rx="3" />
          <rect x="34" y="78" width="42" height="10" rx="4" />
        </g>
        <path d="M92 78q0-14 14-27l-14 6q-8-1-8-8l14-19 1-11 9 7q24 6 19 52z" fill={NIGHT} />
        <rect x="86" y="77" width="46" height="12" rx="4" fill={NIGHT} />
        <circle cx="101" cy="37" r="2.2" fill={WHITE} />
      </>
    ),
  ],
  connect_four: [
    BLUE,
    () => (
      <>
        {DISCS.flatMap((row, y) =>
          [...row].map((disc, x) => (
            <circle
              cx={14 + 22 * x}
              cy={17 + 22 * y}
              r="8.5"
              fill={{ r: CORAL, y: SUN }[disc] ?? "#173f94"}
            />
          )),
        )}
        <Line d="M58 83l66-66" ink={WHITE} />
      </>
    ),
  ],
  tictactoe: [
    MINT,
    () => (
      <>
        <Line d="M66 12v76M94 12v76M42 36h76M42 64h76" />
        <Line
          d="M45 15l14 14m0-14L45 29M73 43l14 14m0-14L73 57M101 71l14 14m0-14l-14 14"
          ink={VIOLET}
          width={5}
        />
        <Line d="M108 14a8 8 0 1 0 .1 0M52 70a8 8 0 1 0 .1 0" ink={WHITE} width={5} />
      </>
    ),
  ],
  number_guessing: [
    LILAC,
    () => (
      <>
        <Line d="M58 42V32a22 20 0 0 1 44 0v10" ink={WHITE} width={8} />
        <rect x="26" y="39" width="108" height="50" rx="11" fill={NIGHT} />
        {[LIME, SUN, WHITE, WHITE].map((ink, place) => (
          <rect x={34 + 24 * place} y="48" width="20" height="32" rx="5" fill={ink} />
        ))}
        <Line d="M46 72V56l-7 11h10M63 56h10l-6 16M88 59a4 4 0 1 1 6 4q-2 1-2 3M92 72v.1M112 59a4 4 0 1 1 6 4q-2 1-2 3M116 72v.1" />
      </>
    ),
  ],
  attack_game: [
    RED,
    () => (
      <>
        <path
          d="M80 8l9 20 22-9-6 22 22 9-22 9 6 22-22-9-9 20-9-20-22 9 6-22-22-9 22-9-6-22 22 9z"
          fill={CORAL}
        />
        <Sword turn={-45} />
        <Sword turn={45} />
        <path d={HEART} fill={WHITE} transform="translate(20 50)" />
        <Sparks ink={SUN} places={[[140, 50, 1.6]]} />
      </>
    ),
  ],
};

export const BUNDLED = Object.keys(COVERS);

/** The places of a die's pips, for each of its faces. */
const PIPS = ["4", "26", "246", "0268", "02468", "023568"];

/**
 * Any other game gets a pair of dice, thrown by its name.
 * @param {string} name
 * @returns {[string, () => VNode]}
 */
function plainCover(name) {
  const sum = checksum(name.replace(/[@~].*/, ""));
  /** @param {{ face: number, at: string, ink: string, pip: string }} props */
  const Die = ({ face, at, ink, pip }) => (
    <g transform={at}>
      <rect x="-22" y="-22" width="44" height="44" rx="10" fill={ink} />
      {[...PIPS[face % PIPS.length]].map(Number).map((place) => (
        <circle cx={11 * (place % 3) - 11} cy={11 * Math.floor(place / 3) - 11} r="4" fill={pip} />
      ))}
    </g>
  );
  return [
    PLAIN_GROUNDS[sum % PLAIN_GROUNDS.length],
    () => (
      <>
        <Die face={sum} at="translate(54 46) rotate(-14)" ink={WHITE} pip={NIGHT} />
        <Die face={sum >> 3} at="translate(107 56) rotate(17)" ink={NIGHT} pip={WHITE} />
      </>
    ),
  ];
}

/** @param {{ name: string }} props */
export function Cover({ name }) {
  const [ground, draw] = BUNDLED.includes(name) ? COVERS[name] : plainCover(name);
  return (
    <svg class="cover" viewBox="0 0 160 100" aria-hidden="true" style={{ background: ground }}>
      {draw()}
    </svg>
  );
}

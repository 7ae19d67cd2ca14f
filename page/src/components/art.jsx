// The pictures: icons, a character for each name, and confetti.

const ICONS = {
  more: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6 6 18",
  send: "M12 19V5M6 11l6-6 6 6",
  up: "M6 15l6-6 6 6",
  down: "M6 9l6 6 6-6",
  lock: "M6 11h12v9H6zM9 11V7a3 3 0 0 1 6 0v4",
  cup: "M8 4h8v6a4 4 0 0 1-8 0zM8 6H4q0 5 4 5M16 6h4q0 5-4 5M12 14v6M8 20h8",
};
const COLOURS = ["#ff8a80", "#7cc7ff", "#a5e07e", "#ffd166", "#d0a3ff", "#ffab70", "#66e0d0", "#ff9ed6"];
const BODIES = [
  "M20 3a17 17 0 1 0 .1 0",
  "M4 19a16 16 0 0 1 32 0v18l-5-3-6 3-5-3-5 3-6-3-5 3z",
  "M4 3l10 6h12l10-6v21q0 13-16 13T4 24z",
  "M20 2q17 12 17 22T20 37 3 24 20 2",
  "M5 15a6 6 0 1 1 9-7h12a6 6 0 1 1 9 7q7 22-15 22T5 15",
];
const ROBOT = "M9 9h9V6a3 3 0 1 1 4 0v3h9q5 0 5 5v18q0 5-5 5H9q-5 0-5-5V14q0-5 5-5";
const MOUTHS = ["M15 26q5 5 10 0", "M16 26h8q-1 4-4 4t-4-4", "M14 26q3 4 6 0q3 4 6 0"];
const EYES = { awake: "M14 19v2M26 19v2", asleep: "M11 21h5M24 21h5", glad: "M11 21l3-3 3 3M23 21l3-3 3 3" };
const CONFETTI_SCRAPS = 24;

/** @param {{ path: string, thickness?: number }} props */
export const PathIcon = ({ path, thickness }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={path} stroke-width={thickness} />
  </svg>
);

/** @param {{ name: keyof typeof ICONS }} props */
export const Icon = ({ name }) => <PathIcon path={ICONS[name]} />;

/** @param {{ label: string }} props */
export const Padlock = ({ label }) => (
  <span class="padlock" role="img" aria-label={label} title={label}>
    <Icon name="lock" />
  </span>
);

/** @param {string} text */
export const checksum = (text) => [...text].reduce((sum, letter) => sum + (letter.codePointAt(0) ?? 0), 0);

/**
 * A name has the same character on every page, in the colour that it has on the terminal.
 * @param {{ name: string, robot?: boolean, eyes?: keyof typeof EYES }} props
 */
export function Avatar({ name, robot = false, eyes = "awake" }) {
  const sum = checksum(name);
  const mouth = robot || eyes === "asleep" ? "M16 29h8" : MOUTHS[sum % MOUTHS.length];
  return (
    <svg class="avatar" viewBox="0 0 40 40" aria-hidden="true">
      <path d={robot ? ROBOT : BODIES[sum % BODIES.length]} fill={COLOURS[sum % COLOURS.length]} />
      <path class="face" d={EYES[eyes] + mouth} />
    </svg>
  );
}

export function Confetti() {
  return (
    <div class="confetti">
      {Array.from({ length: CONFETTI_SCRAPS }, (_, index) => (
        <i style={{ "--n": index, "--lag": (index * 7) % 11 }} />
      ))}
    </div>
  );
}

// The events and commands of docs/json.md as the page meets them, with every key present, and the few that
// only the page's own code adds. This file is for the type checker, and is never sent.

export type Cell = [row: number, column: number];
export type Points = Record<string, number>;
export type Option = boolean | number | string;

/** `start` and `end` count code points. Like every string, a span comes from a stranger. */
export interface Span {
  start: number;
  end: number;
  color?: string | null;
  background?: string | null;
  bold?: boolean;
  /** The stretch is one playing card. Its last character is the suit, and the rest is the rank. */
  card?: boolean;
  /** The shape in which a grid's cell of this text is drawn. */
  piece?: string | null;
}
export type Styles = Record<string, Span[] | undefined>;

export type Move = [from: Cell, to: Cell];

export interface Stroke {
  color: string;
  width: number;
  points: [x: number, y: number][];
}
export interface Drawing {
  strokes: Stroke[];
}

export type Answer = string | Cell | (string | Cell)[] | Drawing;

export interface Item {
  text: string;
  note?: string;
  marked?: boolean;
  drawing?: Drawing | null;
}
export interface Bar {
  text: string;
  value: number;
  note?: string;
  marked?: boolean;
}

/** Unlike an event, a part leaves out the keys that it does not use. */
export type Part =
  | { type: "heading" | "text"; text: string; styles?: Styles }
  | { type: "items"; items: Item[]; styles?: Styles }
  | { type: "rows"; rows: string[][]; header?: string[]; styles?: Styles }
  | { type: "bars"; bars: Bar[]; most: number; styles?: Styles }
  | { type: "cards"; cards: string[]; styles?: Styles }
  | ({ type: "drawing" } & Drawing);

export interface Room {
  event: "room";
  host: string;
  heir: string | null;
  players: string[];
  watchers: string[];
  bots: string[];
  away: string[];
  invited: string[];
  waiting_for: string[];
  game: string;
  title: string;
  description: string;
  seats: number;
  min_players: number;
  locked: boolean;
  public: boolean;
  phase: string;
  epoch: number;
  revision: number;
  wins: Points;
  drop_in: boolean;
  sitting_out: string[];
  /** Why the match stands still: `dropped` or `too_few`. */
  stalled: string | null;
}

export interface Controls {
  event: "controls";
  skip_id: number | null;
  kicked: string[];
  namesakes: Record<string, string>;
  silenced: string[];
  all_silenced: boolean;
}

export interface Show {
  event: "show";
  caption: string;
  text: string | null;
  grid: string[][] | null;
  name: string | null;
  rows: string[] | null;
  columns: string[] | null;
  parts: Part[] | null;
  styles: Styles;
}

export interface Ask {
  event: "ask";
  id: number;
  player: string;
  prompt: string;
  choices: string[] | null;
  cells: Cell[] | null;
  many: [fewest: number, most: number] | null;
  moves: Move[] | null;
  draw: boolean;
  /** The choices that are drawings, by their labels. */
  drawings: Record<string, Drawing | undefined>;
  seconds: number | null;
  /** Nobody else may learn that it was asked. */
  secret: boolean;
  /** The first good answer ends it. */
  race: boolean;
  styles: Styles;
}

export interface Wait {
  event: "wait";
  id: number;
  label: string;
  seconds: number | null;
}

export interface Say {
  event: "say";
  text: string;
  id: number;
  private: boolean;
  styles: Styles;
}

export interface Chat {
  event: "chat";
  from: string;
  text: string;
  id: number;
  private: boolean;
}

export interface Audience {
  event: "audience";
  id: number;
  closed: boolean;
  private: boolean;
  members: string[] | null;
}

export interface Retract {
  event: "retract";
  lines: number[];
  /** A name that should no longer be shown either. */
  name: string | null;
}

export interface Summary {
  game: string;
  title: string;
  host: string;
}

export interface Entrance {
  event: "entrance";
  code: string;
  /** Only a public room's is known before joining. */
  summary?: Summary;
}

export interface Over {
  event: "over";
  winners: string[];
  reason: string;
  message: string;
  id: number;
  scores: Points;
  /** The players who did not see the match through. */
  left: string[];
}

export interface Left {
  event: "left";
  reason: string;
  message: string;
}

export interface CommandError {
  event: "error";
  code: string;
  message: string;
  action: string | null;
  /** A line of chat that was refused. */
  text?: string | null;
  /** A `peer join` line, for a room that this browser cannot enter. */
  command?: string | null;
  /** The host's own page, where the directory cannot carry a browser. */
  link?: string | null;
}

export interface Status {
  event: "status";
  kind: string;
  message: string;
  done: boolean;
}

export interface Game {
  name: string;
  title: string;
  description: string;
  min_players: number;
  max_players: number;
}

export interface Share {
  port: number;
  protocol: string;
  address: string;
}

export interface Qr {
  event: "qr";
  link: string;
  /** Rows of `0` and `1`, without the quiet border. */
  modules: string[];
}

export interface FileText {
  event: "file_text";
  text: string;
}

export interface QuizQuestion {
  text: string;
  kind: "one" | "any" | "all" | "true_false" | "typed";
  choices: string[];
  right: string[];
  seconds: number | null;
}

export interface Questions {
  event: "questions";
  questions: QuizQuestion[];
  summary: string;
  notes: string[];
}

export interface Marks {
  event: "marks";
  name: string;
  data: string;
}

export interface Profile {
  event: "profile";
  name: string;
  named: boolean;
  logged_in: boolean;
  directory: string | null;
}

export interface Invitation {
  event: "invitation";
  id: string;
  from: string;
  game: string;
  verified: boolean;
}

export interface GameDetails {
  event: "game_details";
  game: Game;
  options: Record<string, Option>;
  questions_option: string | null;
}

export interface MatchSummary {
  id: string;
  when: string;
  game: string;
  players: { name: string; score: number | null; result: string }[];
  has_marks: boolean;
}

export interface RoomSummary {
  code: string;
  game: string;
  title: string;
  playing: boolean;
}

export type Event =
  | Room
  | Show
  | Ask
  | Wait
  | Controls
  | Say
  | Chat
  | Over
  | Left
  | CommandError
  | Qr
  | Audience
  | Retract
  | Entrance
  | { event: "sound"; on: boolean }
  | Profile
  | Invitation
  | GameDetails
  | { event: "matches"; matches: MatchSummary[]; problems: string[] }
  | { event: "saved_room"; room: RoomSummary | null }
  | { event: "own_player" | "start_page" | "player_lost" }
  | { event: "hosting"; code: string; link: string | null; lan_link: string | null }
  | { event: "reach"; message: string }
  | { event: "joined"; code: string; you: string; path: string }
  | { event: "score"; points: Points }
  | { event: "clock"; seconds: number | null }
  | { event: "options"; options: Record<string, Option>; questions_option?: string }
  | FileText
  | Questions
  | Marks
  | { event: "shares"; shares: Share[]; users?: Record<string, string> }
  | { event: "games"; source: string; games: Game[] }
  | { event: "invitation_ended"; id: string; reason: string; user?: string | null }
  | Status;

/** Opens the page's way to its room. Events come out through `onEvent`, and commands go in by `send`. */
export type Connect = (onEvent: (event: Event) => void) => { send(command: Command): void };

export type Command =
  | { action: "join"; name?: string; watch?: boolean; code?: string }
  | { action: "chat"; text: string; audience?: number }
  | { action: "answer"; value: Answer; id?: number }
  | { action: "quit_game" | "sit" | "stand" | "leave" }
  | { action: "skip"; id?: number }
  | { action: "start" | "pause" | "end_match" | "lock" | "unlock" | "add_bot" | "list_games" }
  | { action: "invite" | "kick" | "readmit" | "replace" | "give_host"; user: string }
  | { action: "silence" | "unsilence"; user?: string }
  | { action: "give_seat"; user: string; to: string }
  | { action: "rename"; user: string; name: string }
  | { action: "set_name"; name: string }
  | { action: "read_file"; name: string; data: string }
  | { action: "read_questions"; text: string }
  | { action: "get_marks"; match?: string }
  | { action: "host"; game: string; public: boolean; watch: boolean; options: Record<string, Option> }
  | { action: "play"; game: string; players: number; bots: number; options: Record<string, Option> }
  | { action: "resume" | "find_saved_room" | "list_matches" }
  | { action: "accept" | "decline"; id: string }
  | { action: "search_games"; text: string }
  | { action: "describe_game"; game: string; options: Record<string, Option> }
  | { action: "add_game"; name: string; data: string }
  | { action: "set_game" | "remove_game"; game: string }
  | { action: "set_option"; name: string; value: Option };

// The events and commands of docs/json.md as the page meets them, with every key present, and the few that
// only net/ adds. This file is for the type checker, and is never sent.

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
}
export type Styles = Record<string, Span[] | undefined>;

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
}

export interface Show {
  event: "show";
  caption: string;
  text: string | null;
  grid: string[][] | null;
  name: string | null;
  rows: string[] | null;
  columns: string[] | null;
  styles: Styles;
}

export interface Ask {
  event: "ask";
  id: number;
  player: string;
  prompt: string;
  choices: string[] | null;
  cells: Cell[] | null;
  seconds: number | null;
  /** Nobody else may learn that it was asked. */
  secret: boolean;
  styles: Styles;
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

export interface Over {
  event: "over";
  winners: string[];
  reason: string;
  message: string;
  id: number;
  scores: Points;
}

export interface Left {
  event: "left";
  reason: string;
  message: string;
}

export interface Failure {
  event: "error";
  code: string;
  message: string;
  action: string | null;
  /** A `peer join` line, for a room that this browser cannot enter. */
  command?: string | null;
  /** The host's own page, where the directory cannot carry a browser. */
  link?: string | null;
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

export type Event =
  | Room
  | Show
  | Ask
  | Say
  | Chat
  | Over
  | Left
  | Failure
  | Qr
  | { event: "entrance"; code: string }
  | { event: "own_player" }
  | { event: "hosting"; code: string; link: string | null; lan_link: string | null }
  | { event: "reach"; message: string }
  | { event: "joined"; code: string; you: string; path: string }
  | { event: "score"; points: Points }
  | { event: "clock"; seconds: number | null }
  | { event: "options"; options: Record<string, Option> }
  | { event: "shares"; shares: Share[]; users?: Record<string, string> }
  | { event: "games"; source: string; games: Game[] }
  | { event: "invitation_ended"; reason: string; user?: string | null }
  | { event: "status"; kind: string; message: string; done: boolean };

export type Command =
  | { action: "join"; name?: string; watch?: boolean; code?: string }
  | { action: "chat"; text: string }
  | { action: "answer"; value: string | Cell; id?: number }
  | { action: "quit_game" | "sit" | "stand" | "leave" }
  | { action: "start" | "skip" | "end_match" | "lock" | "unlock" | "add_bot" | "list_games" }
  | { action: "invite" | "kick" | "give_host"; user: string }
  | { action: "set_game"; game: string }
  | { action: "set_option"; name: string; value: Option };

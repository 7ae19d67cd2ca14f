// Folds a player's events into what the start page shows. It never touches the document.

/** @import { Event, Game, Invitation, Left, MatchSummary, Profile, RoomSummary } from "../protocol.js" */

export class StartView {
  /** It is false for a player that ends with its room, and for one that has stopped. */
  isOffered;
  /** @type {Profile | null} */
  profile = null;
  /**
   * The latest list from each source.
   * @type {{ library?: Game[], files?: Game[], catalogue?: Game[] }}
   */
  games = {};
  /** @type {MatchSummary[]} */
  matches = [];
  /**
   * A sentence for each record of a match that cannot be read.
   * @type {string[]}
   */
  unreadableMatches = [];
  /** @type {RoomSummary | null} */
  savedRoom = null;
  /** @type {Invitation[]} */
  invitations = [];
  /**
   * How the last stay ended, unless that was the player's own doing.
   * @type {Left | null}
   */
  unwantedEnd = null;

  /**
   * @param {boolean} inTab Whether the player runs in this tab, and is not an installed peer.
   * @param {boolean} isResuming
   */
  constructor(inTab, isResuming) {
    this.inTab = this.isOffered = inTab;
    this.isResuming = isResuming;
  }

  /** @param {string} name */
  titleOf(name) {
    return this.games.library?.find((game) => game.name === name)?.title ?? name;
  }

  /** @param {Event} event */
  fold(event) {
    switch (event.event) {
      case "start_page":
        this.isOffered = true;
        break;
      case "player_lost":
        this.isOffered = false;
        this.invitations = [];
        break;
      case "profile":
        this.profile = event;
        break;
      case "games":
        this.games = { ...this.games, [event.source]: event.games };
        break;
      case "matches":
        this.matches = event.matches;
        this.unreadableMatches = event.problems;
        break;
      case "saved_room":
        this.savedRoom = event.room;
        break;
      case "invitation":
        this.invitations = [...this.invitations, event];
        break;
      case "invitation_ended":
        this.invitations = this.invitations.filter(({ id }) => id !== event.id);
        break;
      case "room":
        this.isResuming = false;
        this.savedRoom = this.unwantedEnd = null;
        break;
      case "left":
        this.isResuming = false;
        if (this.isOffered && event.reason !== "left" && event.reason !== "paused") this.unwantedEnd = event;
        break;
      case "error":
        if (event.action === "resume") this.isResuming = false;
    }
  }
}

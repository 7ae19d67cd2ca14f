// Gives any component the page's state, and inside a room that room's, without passing them down as props.

import { createContext } from "preact";
import { useContext } from "preact/hooks";

/**
 * @import { Over, Room } from "../protocol.js"
 * @import { Store } from "../store.js"
 * @import { RoomView, View } from "../view.js"
 * @typedef {typeof import("../host/index.js")} HostParts
 */

/**
 * @typedef {object} Page
 * @property {Store} store
 * @property {View} view
 * @property {HostParts} host Only a page whose player may be the host has these.
 * @property {number} now The time of this frame, in milliseconds.
 * @property {boolean} wide Whether the screen is wide enough to be a television.
 */

/**
 * @typedef {object} InRoom
 * @property {RoomView} room
 * @property {Room} state
 * @property {boolean} onShow Whether others are looking at this screen, so that it must keep no secret.
 * @property {boolean} television Whether it is also wide enough to be drawn for reading from across a room.
 * @property {Over | null} result The last match's result, while it is on show.
 */

export const PageContext = createContext(/** @type {Page | null} */ (null));
export const RoomContext = createContext(/** @type {InRoom | null} */ (null));

export const usePage = () => /** @type {Page} */ (useContext(PageContext));

/** Only a component inside `RoomScreen` may call this. */
export const useRoom = () => ({ ...usePage(), .../** @type {InRoom} */ (useContext(RoomContext)) });

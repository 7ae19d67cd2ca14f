// Gives any component of the start page its view, without passing it down as a prop.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { usePage } from "../components/context.js";

/** @import { StartView } from "./view.js" */

export const StartContext = createContext(/** @type {StartView | null} */ (null));

export const useStart = () => ({ ...usePage(), start: /** @type {StartView} */ (useContext(StartContext)) });

// SPAKE2 on Ed25519, for either side, as the Python package `spake2` 0.9 computes it.
// That is not the variant of RFC 9382: its constants and its transcript differ.

import { edwards } from "@noble/curves/abstract/edwards.js";
import { bytesToNumberBE, equalBytes } from "@noble/curves/utils.js";
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";

/** The parameters are RFC 8032's. noble's own `ed25519` would bring signatures and SHA-512 into every page. */
const Point = edwards({
  p: 2n ** 255n - 19n,
  n: 2n ** 252n + 27742317777372353535851937790883648493n,
  h: 8n,
  a: 2n ** 255n - 20n,
  d: 37095705934669439343138083508754565189542113879843219016388785533085940283555n,
  Gx: 15112221349535400772501151409588531511454012693041857206046113283949847762202n,
  Gy: 46316835694926478169428394003475163141307993866256225615783033603165251855960n,
});
const { ORDER } = Point.Fn;
/** A scalar is reduced from this many bytes, which is enough to leave no bias that matters. */
const WIDE_BYTES = 48;

/** These are the package's points M and N, whose discrete logarithms nobody knows. */
const MASKS = {
  A: "15cfd18e385952982b6a8f8c7854963b58e34388c8e6dae891db756481a02312",
  B: "f04f2e7eb734b2a8f8b472eaf9c3c632576ac64aea650b496a8a20ff00e583c3",
};

/** One side of one exchange. Both get the same key only if their passwords and both identities agree. */
export class Spake2 {
  #side;
  #secret = (bytesToNumberBE(randomBytes(WIDE_BYTES)) % (ORDER - 1n)) + 1n;
  #password;
  #context;

  /**
   * @param {"A" | "B"} side
   * @param {string} password
   * @param {string} idA
   * @param {string} idB
   */
  constructor(side, password, idA, idB) {
    const stretched = hkdf(sha256, utf8ToBytes(password), undefined, utf8ToBytes("SPAKE2 pw"), WIDE_BYTES);
    this.#side = side;
    this.#password = bytesToNumberBE(stretched) % ORDER;
    this.#context = [password, idA, idB].map((text) => sha256(utf8ToBytes(text)));
    // `Point.BASE` would first build a table, which costs a phone more than one exchange saves by it.
    const base = Point.fromAffine(Point.BASE.toAffine());
    const point = base.multiply(this.#secret).add(this.#mask(side));
    /** The letter of the side, and a point. */
    this.share = concatBytes(utf8ToBytes(side), point.toBytes());
  }

  /**
   * Returns the key, and throws for what is not a share of the other side's.
   * @param {Uint8Array} otherShare
   */
  finish(otherShare) {
    const otherSide = this.#side === "A" ? "B" : "A";
    const [ours, theirs] = [this.share.subarray(1), otherShare.subarray(1)];
    const point = Point.fromBytes(theirs);
    const isInGroup = !point.is0() && point.isTorsionFree();
    if (otherShare[0] !== otherSide.charCodeAt(0) || !isInGroup || equalBytes(ours, theirs))
      throw new Error("not a share");
    const shared = point.subtract(this.#mask(otherSide)).multiply(this.#secret);
    const points = this.#side === "A" ? [ours, theirs] : [theirs, ours];
    return sha256(concatBytes(...this.#context, ...points, shared.toBytes()));
  }

  /** @param {"A" | "B"} side */
  #mask(side) {
    return Point.fromHex(MASKS[side]).multiply(this.#password);
  }
}

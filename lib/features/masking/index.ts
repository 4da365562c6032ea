export { type Mask, maskEntryText, maskedBody, maskOf, textOf } from "./masks";
export { maskFor, masksFor, maskTyped, maskUnlessRevealed, type Privacy, privacyOf } from "./reveal";
export { hideUnknownWords } from "./text-masks";

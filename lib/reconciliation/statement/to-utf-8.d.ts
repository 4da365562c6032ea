declare module "to-utf-8" {
  /** Detects the encoding from the first 64 KiB or, with `newline`, from the first line. */
  export default function toUtf8(options: { newline: boolean }): import("node:stream").Duplex;
}

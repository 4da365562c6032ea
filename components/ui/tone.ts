import type { CSSProperties } from "react";

/** Goes with the class `toned`, which derives a mark, an ink and a wash from it for both themes. */
export function tone(hue: number, chroma: number): CSSProperties {
  return { "--hue": hue, "--chroma": chroma } as CSSProperties;
}

export const TONES = {
  good: tone(155, 0.14),
  caution: tone(70, 0.15),
  bad: tone(25, 0.17),
  info: tone(245, 0.12),
  neutral: tone(160, 0.01),
};

export type ToneName = keyof typeof TONES;

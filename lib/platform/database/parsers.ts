import pg from "pg";

/** Each reads a type's usual form in a fraction of the driver's time, and gives null to leave it any other. */

/** Such as `2027-01-31 18:05:00.25+00`. */
function time(text: string): Date | null {
  if (text.length > 26 || text[4] !== "-" || text[0] === "0" || !text.endsWith("+00")) return null;
  const digit = (at: number): number => (at < text.length - 3 ? text.charCodeAt(at) - 48 : 0);
  const pair = (at: number): number => digit(at) * 10 + digit(at + 1);
  const ms = pair(20) * 10 + digit(22);
  return new Date(Date.UTC(pair(0) * 100 + pair(2), pair(5) - 1, pair(8), pair(11), pair(14), pair(17), ms));
}

/** Such as `{sales,partner:par_1}`, with no quotes and no NULL. */
function words(text: string): string[] | null {
  return /^\{[a-z\d_:.,-]+\}$/.test(text) ? text.slice(1, -1).split(",") : null;
}

const [TIMESTAMPTZ, TEXT_ARRAY, FLOAT8_ARRAY] = [1184, 1009, 1022];

export const QUICK_PARSERS = new pg.TypeOverrides();

function prefer(type: number, quick: (text: string) => unknown): void {
  const usual = pg.types.getTypeParser(type);
  QUICK_PARSERS.setTypeParser(type, (text: string) => quick(text) ?? usual(text));
}

prefer(TIMESTAMPTZ, time);
prefer(TEXT_ARRAY, words);
prefer(FLOAT8_ARRAY, (text) => words(text)?.map(Number));

import pino, { type DestinationStream, type Logger } from "pino";

const HIDDEN = "•••";

/** Each match is bounded, and stays within one JSON string. */
const SECRETS = [
  /\b(?:[sr]k_(?:test|live)|whsec|ok)_[\w+/=-]{8,200}/g,
  /(?<=_secret_)\w+/g,
  /(?<=\bBearer )[\w.~+/=-]+/g,
  /(?<=:\/\/)[^\s"\\/@]{1,300}(?=@)/g,
  /(?<![\p{L}\p{N}._%+/-])[\p{L}\p{N}._%+-]{1,64}(?:@|%40)[\p{L}\p{N}-]{1,63}\.[\p{L}\p{N}.-]{2,200}/gu,
];

/** Drivers and parsers put the data that they failed on after a quote, a bracket or a backquote. */
const QUOTED = /["`{[]|(?<!\p{L})'|=\(/u;

/** PostgreSQL quotes a file's or a table's name before the cause. These fixed words are kept, since they name nobody. */
const CAUSES = new RegExp(
  [
    "No space left on device",
    "Disk quota exceeded",
    "File too large",
    "Read-only file system",
    "Input/output error",
    "Too many open files",
    "Cannot allocate memory",
    "No such file or directory",
    "Permission denied",
    "is not currently accepting connections",
    "does not exist",
  ].join("|"),
);

/** JSON lines on standard error, which leaves standard output to a command's result. */
export function createLog(level: string, destination: DestinationStream = pino.destination(2)): Logger {
  const serializers = {
    err: describeError,
    error: describeError,
    msg: withoutData,
    reason: withoutData,
    stack: framesOf,
  };
  const hooks = { streamWrite: withoutSecrets };
  return pino({ level, serializers, hooks, timestamp: pino.stdTimeFunctions.isoTime }, destination);
}

function withoutSecrets(line: string): string {
  return SECRETS.reduce((rest, pattern) => rest.replace(pattern, HIDDEN), line);
}

/** Prisma's messages start with the call, and end with the reason. */
function withoutData(message: unknown): unknown {
  if (typeof message !== "string") return message;
  const reason = /Invalid `prisma\./.test(message) ? message.trim().split("\n").at(-1) : message;
  const plain = (reason ?? "").replace(/Code: `(\w+)`\. Message: `/, "$1: ");
  const quoted = plain.search(QUOTED);
  if (quoted < 0) return plain;
  const cause = CAUSES.exec(plain.slice(quoted))?.[0];
  return plain.slice(0, quoted) + HIDDEN + (cause ? `: ${cause}` : "");
}

/** A stack starts by repeating its message, whose own lines can start as a frame does. */
function framesOf(stack: unknown): string {
  return (String(stack).match(/^ {4}at .+:\d+:\d+\)?$/gm) ?? []).join("\n");
}

/** An error's other fields are left out: the driver's quote the row, and a provider's the request. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return withoutData(error);
  const { code } = error as NodeJS.ErrnoException;
  return { type: error.name, message: withoutData(error.message), code, stack: framesOf(error.stack) };
}

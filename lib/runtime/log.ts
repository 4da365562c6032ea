import pino, { type Logger } from "pino";

/** JSON lines on standard error, which leaves standard output to a command's result. */
export function createLog(level: string): Logger {
  const serializers = { err: describeError, error: describeError };
  return pino({ level, serializers, timestamp: pino.stdTimeFunctions.isoTime }, pino.destination(2));
}

/** An error's other fields are left out: the driver's quote the row, and a provider's the request. */
function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  return { type: error.name, message: error.message, code: (error as NodeJS.ErrnoException).code, stack: error.stack };
}

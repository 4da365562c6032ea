import type { Logger } from "pino";

/** Nobody knows what such an error's message quotes, so only its kind and its frames are logged. */
function outlineOf(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return { type: error.name, code: (error as NodeJS.ErrnoException).code, stack: error.stack };
}

/**
 * A server logs what nothing caught, and goes on. Ending would interrupt every order that it holds, while one that the
 * error cut short is found by the sweep.
 */
export function logUncaught(log: Logger): void {
  let latest: { error: unknown } | undefined;
  const report = (error: unknown): void => {
    latest = { error };
    setImmediate(() => {
      latest = undefined;
    });
    log.error(outlineOf(error), "an error was not caught");
  };
  for (const event of ["uncaughtException", "unhandledRejection"]) process.removeAllListeners(event).on(event, report);

  // Next adds listeners of its own, which print the error whole, as it does for a page that fails.
  const print = console.error;
  console.error = (...words): void => {
    if (latest && words.includes(latest.error)) return;
    const error = words.find((word) => word instanceof Error);
    if (error) report(error);
    else print(...words);
  };
}

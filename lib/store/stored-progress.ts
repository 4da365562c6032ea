import { noProgress } from "../model/new-order";
import type { Progress, Task } from "../model/order";

/**
 * Every commit rewrites an order's progress, so what goes without saying is left out: a field that is as empty as in a
 * new order, and the task's request while the flight holds the same. That is two fifths of a checkout's.
 */
export type StoredProgress = Partial<Omit<Progress, "task">> & {
  task?: (Omit<Task, "request"> & Partial<Pick<Task, "request">>) | null;
};

function isEmpty(value: unknown): boolean {
  return value === null || value === false || (Array.isArray(value) && value.length === 0);
}

const EMPTY_AT_FIRST = Object.entries(noProgress()).flatMap(([name, value]) =>
  isEmpty(value) ? (name as keyof Progress) : [],
);

export function toStoredProgress(progress: Progress): StoredProgress {
  const stored: StoredProgress = { ...progress };
  for (const name of EMPTY_AT_FIRST) if (isEmpty(progress[name])) stored[name] = undefined;
  const { task, flight } = progress;
  if (task && task.request === flight?.request) stored.task = { ...task, request: undefined };
  return stored;
}

export function fromStoredProgress(stored: StoredProgress): Progress {
  const progress = Object.assign(noProgress(), stored);
  const { task, flight } = progress;
  if (task && flight && task.request === undefined) task.request = flight.request;
  return progress;
}

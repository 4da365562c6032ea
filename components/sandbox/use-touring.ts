import { useSyncExternalStore } from "react";

/** Whether this tab is following the tour. It says only whether to show the way: the server ticks the steps. */
const TOURING = "touring";

export function setTouring(isOn: boolean): void {
  sessionStorage.setItem(TOURING, isOn ? "yes" : "");
  dispatchEvent(new Event(TOURING));
}

function subscribe(notify: () => void): () => void {
  addEventListener(TOURING, notify);
  return () => removeEventListener(TOURING, notify);
}

export function useTouring(): boolean {
  return useSyncExternalStore(
    subscribe,
    () => !!sessionStorage.getItem(TOURING),
    () => false,
  );
}

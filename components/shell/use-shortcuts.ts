import { useRouter } from "next/navigation";
import { useEffect, useEffectEvent, useRef } from "react";
import type { Destination } from "./destinations";

/** Moves focus between rows' links, so that Enter opens one and screen readers follow along. */
export function moveRow(step: 1 | -1): void {
  const links = [...document.querySelectorAll<HTMLElement>("[data-row-link]")];
  const current = links.findIndex((link) => link.closest("tr")?.contains(document.activeElement));
  links[current === -1 ? 0 : current + step]?.focus();
}

function isTyping({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return (
    ctrlKey ||
    metaKey ||
    altKey ||
    (target instanceof Element && !!target.closest("input:not([type=checkbox]), textarea, select, dialog"))
  );
}

/** The page's own search box, or on a page without one the palette. */
function search(openPalette: () => void): void {
  const box = document.querySelector<HTMLInputElement>("main input[type=search]");
  box?.focus();
  box?.select();
  if (!box) openPalette();
}

/** Presses the page's control that names the key in `aria-keyshortcuts`. Of those in rows, only the current row's. */
function press({ key, repeat }: KeyboardEvent): boolean {
  const control = [...document.querySelectorAll<HTMLElement>("main [aria-keyshortcuts]")].find(
    (one) =>
      one.getAttribute("aria-keyshortcuts") === key &&
      (one.closest("tbody tr")?.contains(document.activeElement) ?? true),
  );
  if (!repeat) control?.click();
  return control !== undefined;
}

export function useShortcuts(destinations: Destination[], openPalette: () => void): void {
  const router = useRouter();
  const previous = useRef("");

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if ((event.ctrlKey || event.metaKey) && event.key === "k") {
      event.preventDefault();
      return openPalette();
    }
    if (isTyping(event)) return;
    const destination = previous.current === "g" && destinations.find(({ shortcut }) => shortcut === event.key);
    previous.current = event.key;
    if (destination) router.push(destination.href);
    else if (event.key === "/") search(openPalette);
    else if (event.key === "j") moveRow(1);
    else if (event.key === "k") moveRow(-1);
    else if (!press(event)) return;
    event.preventDefault();
  });

  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}

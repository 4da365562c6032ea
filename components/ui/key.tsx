import type { ReactNode } from "react";

/** Shows the key that presses a control. The control's `aria-keyshortcuts` makes it work, and tells a screen reader. */
export function Key({ children }: { children: string }): ReactNode {
  return (
    <kbd aria-hidden className="rounded border border-current/25 px-1 font-normal font-sans text-xs/4 max-md:hidden">
      {children}
    </kbd>
  );
}

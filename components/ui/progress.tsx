import type { ComponentProps, ReactNode } from "react";

/** How far long work has got, above a line that says whether it goes on. */
export function Progress({ children, ...bar }: ComponentProps<"progress">): ReactNode {
  return (
    <div className="grid min-w-0 flex-1 gap-1.5">
      <progress
        aria-label="Progress"
        {...bar}
        className="h-2 w-full appearance-none overflow-hidden rounded-full bg-line indeterminate:animate-pulse [&::-moz-progress-bar]:bg-accent [&::-webkit-progress-bar]:bg-line [&::-webkit-progress-value]:bg-accent"
      />
      {children && <p className="text-soft text-xs">{children}</p>}
    </div>
  );
}

import type { CSSProperties, ReactNode } from "react";

export function Badge({ tone, children }: { tone: CSSProperties; children: ReactNode }): ReactNode {
  return (
    <span
      style={tone}
      className="toned inline-flex items-center gap-1.5 whitespace-nowrap rounded-md bg-(--tone-wash) px-1.5 py-px font-medium text-(--tone-ink) text-xs leading-[1.125rem]"
    >
      {children}
    </span>
  );
}

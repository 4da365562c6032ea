import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { tone } from "@/components/ui/tone";

const NAMES: Record<string, string> = { sandbox: "Sandbox", test: "Test mode" };

export function ModeBanner({ mode }: { mode: string }): ReactNode {
  const name = NAMES[mode];
  if (!name) return null;
  return (
    <p
      style={tone(300, 0.12)}
      className="toned flex items-center justify-center gap-1.5 whitespace-nowrap rounded-lg bg-(--tone-wash) px-2 py-1 text-(--tone-ink) text-xs"
    >
      <FlaskConical className="size-3.5" />
      <strong className="font-semibold">{name}</strong>
      <span className="max-lg:sr-only">No real money</span>
    </p>
  );
}

import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type ToneName } from "./tone";

const ICONS = { good: CircleCheck, caution: TriangleAlert, bad: CircleAlert, info: Info, neutral: Info };

interface NoticeProps {
  tone: ToneName;
  role?: "alert" | "status";
  children: ReactNode;
}

export function Notice({ tone, role, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={role}
      style={TONES[tone]}
      className="toned flex gap-2 rounded-lg bg-(--tone-wash) px-3 py-2 text-(--tone-ink)"
    >
      <Icon className="mt-0.5 size-4 shrink-0" />
      <div className="wrap-anywhere min-w-0 flex-1">{children}</div>
    </div>
  );
}

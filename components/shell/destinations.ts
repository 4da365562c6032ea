import {
  ArrowRightLeft,
  BookOpen,
  DatabaseBackup,
  Eye,
  FlaskConical,
  Handshake,
  Inbox,
  KeyRound,
  Landmark,
  Layers,
  LayoutDashboard,
  type LucideIcon,
  Plug,
  ReceiptText,
  Scale,
  ScrollText,
  Settings,
  UserRound,
} from "lucide-react";
import type { Pulse } from "@/lib/features/overview/views";
import { may, type Permission } from "@/lib/orders/roles";

export interface Destination {
  href: string;
  label: string;
  icon: LucideIcon;
  /** The key that follows `g`. */
  shortcut: string;
  /** Who is offered it. Its page checks for itself. */
  permission?: Permission;
  /** Its parent page links to it, so the navigation leaves it out. */
  nested?: boolean;
}

/** The navigation, the palette and the shortcuts all read this. The first few make a phone's bar. */
const DESTINATIONS: Destination[] = [
  { href: "/", label: "Overview", icon: LayoutDashboard, shortcut: "h" },
  { href: "/queue", label: "Queue", icon: Inbox, shortcut: "q" },
  { href: "/orders", label: "Orders", icon: ReceiptText, shortcut: "o" },
  { href: "/keys", label: "Idempotency keys", icon: KeyRound, shortcut: "k" },
  { href: "/watch", label: "Watch", icon: Eye, shortcut: "w" },
  { href: "/reconciliation", label: "Reconciliation", icon: Scale, shortcut: "r" },
  { href: "/finance", label: "Finance", icon: Landmark, shortcut: "f", permission: "read_books" },
  { href: "/providers", label: "Providers", icon: Plug, shortcut: "u" },
  { href: "/partners", label: "Partners", icon: Handshake, shortcut: "p" },
  { href: "/audit", label: "Audit", icon: ScrollText, shortcut: "a" },
  { href: "/sandbox", label: "Sandbox", icon: FlaskConical, shortcut: "s" },
  { href: "/settings", label: "Settings", icon: Settings, shortcut: "e", permission: "administer" },
  { href: "/reference", label: "API reference", icon: BookOpen, shortcut: "d" },
  { href: "/queue/handover", label: "Handover", icon: ArrowRightLeft, shortcut: "v", nested: true },
  { href: "/queue/batches", label: "Batches", icon: Layers, shortcut: "b", nested: true },
  { href: "/restores", label: "Database restores", icon: DatabaseBackup, shortcut: "t", nested: true },
  { href: "/account", label: "Your account", icon: UserRound, shortcut: "y", nested: true },
];

export function destinationsFor({ staff, mode }: Pick<Pulse, "staff" | "mode">): Destination[] {
  return DESTINATIONS.filter(
    ({ href, permission = "read" }) => may(staff.role, permission) && (href !== "/sandbox" || mode === "sandbox"),
  );
}

/** Those with a word in their name that starts with the text. */
export function destinationsNamed(destinations: Destination[], text: string): Destination[] {
  const start = text.trim().toLowerCase();
  return destinations.filter(({ label }) => ` ${label.toLowerCase()}`.includes(` ${start}`));
}

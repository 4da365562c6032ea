import { formatCount, plural } from "@/components/ui/format";

export function queueHeadline({ needPerson, automatic }: { needPerson: number; automatic: number }): string {
  const people =
    needPerson === 0
      ? "Nothing needs a person."
      : `${plural(needPerson, "case")} ${needPerson === 1 ? "needs" : "need"} a person.`;
  if (automatic === 0) return people;
  return `${people} ${formatCount(automatic)} ${automatic === 1 ? "is" : "are"} being checked automatically.`;
}

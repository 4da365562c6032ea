import { report } from "../wide/report";
import { type Answer, besideHealthyPartner, send, steadily, stuckCheckout, tally } from "./neighbour";

/** The partner has filled its share after 13 seconds, and none of its requests ends before 25. */
function fillShare(role: string) {
  return besideHealthyPartner(
    async ({ partner }, server, measure) => {
      const answers: Answer[] = [];
      const startFor = (seconds: number) =>
        steadily(150, seconds, () => send(server, partner.apiKey, stuckCheckout()).then((one) => answers.push(one)));
      const before = await startFor(16);
      const [during] = await Promise.all([startFor(5), measure()]);
      const waiting = before.length + during.length - answers.length;
      report(`150 stuck keys a second, role ${role}`, `${waiting} waiting`, ...tally(answers));
    },
    { role },
  );
}

/** A worker in the same process also looks up every stuck order, which a web process does not. */
export async function run() {
  await fillShare("web");
  await fillShare("all");
}

import { redirect } from "next/navigation";
import { screen } from "@/app/_server/screen";
import { casePath, listPath } from "@/components/queue/paths";

export default screen("/queue/next", "nextCase", ({ snapshot: { data, params } }) =>
  redirect(data ? casePath(data.orderId, params, data.onward) : listPath(params)),
);

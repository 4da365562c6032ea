import { redirect } from "next/navigation";
import { screen } from "@/app/_server/screen";
import { bestPlace } from "@/components/shell/best-place";

export default screen("/search", "search", ({ snapshot }) => redirect(bestPlace(snapshot.data)));

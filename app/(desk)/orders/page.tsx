import type { Metadata } from "next";
import { screen } from "@/app/_server/screen";
import { OrdersScreen } from "@/components/orders/orders-screen";

export const metadata: Metadata = { title: "Orders" };

export default screen("/orders", "orders", OrdersScreen);

import { UsagePage } from "@/dashboard/usage/usage-page";

export const metadata = { title: "Usage" };

export default UsagePage;

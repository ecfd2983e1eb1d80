import { FactsPage } from "@/dashboard/facts/facts-page";

export const metadata = { title: "Facts" };

export default FactsPage;

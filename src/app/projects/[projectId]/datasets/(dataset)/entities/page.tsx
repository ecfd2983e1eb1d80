import { EntitiesPage } from "@/dashboard/entities/entities-page";

export const metadata = { title: "Entities" };

export default EntitiesPage;

import { DatasetsPage } from "@/dashboard/datasets/datasets-page";

export const metadata = { title: "Datasets" };

export default DatasetsPage;

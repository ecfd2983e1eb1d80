import { DatasetPage } from "@/dashboard/datasets/dataset-page";

export default DatasetPage;

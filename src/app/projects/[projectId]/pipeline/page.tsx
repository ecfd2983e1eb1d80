import { PipelinePage } from "@/dashboard/pipeline/pipeline-page";

export const metadata = { title: "Pipeline" };

export default PipelinePage;

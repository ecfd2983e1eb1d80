import { NotFoundPage } from "@/dashboard/shell/dead-ends";

export default NotFoundPage;

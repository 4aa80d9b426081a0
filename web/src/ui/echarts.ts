/** The parts of ECharts in use. Starting them takes a while, so this is imported only when a chart is due. */
import { BarChart, LineChart } from "echarts/charts";
import { BrushComponent, GridComponent, TooltipComponent } from "echarts/components";
import { use as register } from "echarts/core";
import { CanvasRenderer } from "echarts/renderers";

register([BarChart, LineChart, GridComponent, TooltipComponent, BrushComponent, CanvasRenderer]);

export { init } from "echarts/core";

// VexRiscv on a Wishbone bus that is timed as LiteX's default one is. bench.cc holds the memory.
module soc (
    input        clk,
    input        reset,
    input [31:0] reset_vector
);
  import "DPI-C" function int unsigned WaitStates(input int unsigned address);
  import "DPI-C" function int unsigned Read(input int unsigned address, input bit is_data);
  import "DPI-C" function void Write(input int unsigned address, input int unsigned word,
                                     input int unsigned byte_lanes);

  wire i_cyc, i_stb, d_cyc, d_stb, d_we;
  wire [29:0] i_adr, d_adr;
  wire [2:0] i_cti, d_cti;
  wire [3:0] d_sel;
  wire [31:0] d_word;

  // The two caches share one bus. Its owner keeps it until it is idle and the other one asks, and
  // the change takes a cycle.
  reg data_owns;
  always @(posedge clk)
    if (reset) data_owns <= 0;
    else data_owns <= data_owns ? d_cyc || !i_cyc : d_cyc && !i_cyc;

  wire request = data_owns ? d_cyc && d_stb : i_cyc && i_stb;
  wire [31:0] address = {data_owns ? d_adr : i_adr, 2'b00};
  wire more_words_follow = (data_owns ? d_cti : i_cti) == 3'b010;

  // A block RAM acknowledges in the cycle after a request, so each word takes two cycles. Wait
  // states delay only the first word of a transfer, which is a store or a whole cache line.
  reg ack, in_transfer;
  reg [31:0] waited, word;
  always @(posedge clk) begin
    ack <= 0;
    if (reset) begin
      in_transfer <= 0;
      waited <= 0;
    end else if (request && !ack) begin
      if (in_transfer || waited == WaitStates(address)) begin
        if (data_owns && d_we) Write(address, d_word, {28'b0, d_sel});
        else word <= Read(address, data_owns);
        ack <= 1;
        in_transfer <= more_words_follow;
        waited <= 0;
      end else waited <= waited + 1;
    end
  end

`ifdef HAS_CFU
  wire cmd_valid, cmd_ready, rsp_valid, rsp_ready;
  wire [9:0] function_id;
  wire [31:0] rs1, rs2, rd;

  Cfu cfu (
      .clk,
      .reset,
      .cmd_valid,
      .cmd_ready,
      .cmd_payload_function_id(function_id),
      .cmd_payload_inputs_0(rs1),
      .cmd_payload_inputs_1(rs2),
      .rsp_valid,
      .rsp_ready,
      .rsp_payload_outputs_0(rd)
  );
`endif

  VexRiscv core (
`ifdef HAS_CFU
      .CfuPlugin_bus_cmd_valid(cmd_valid),
      .CfuPlugin_bus_cmd_ready(cmd_ready),
      .CfuPlugin_bus_cmd_payload_function_id(function_id),
      .CfuPlugin_bus_cmd_payload_inputs_0(rs1),
      .CfuPlugin_bus_cmd_payload_inputs_1(rs2),
      .CfuPlugin_bus_rsp_valid(rsp_valid),
      .CfuPlugin_bus_rsp_ready(rsp_ready),
      .CfuPlugin_bus_rsp_payload_outputs_0(rd),
`endif
      .clk,
      .reset,
      .externalResetVector(reset_vector),
      .timerInterrupt(1'b0),
      .softwareInterrupt(1'b0),
      .externalInterruptArray(32'b0),

      .iBusWishbone_CYC(i_cyc),
      .iBusWishbone_STB(i_stb),
      .iBusWishbone_ADR(i_adr),
      .iBusWishbone_CTI(i_cti),
      .iBusWishbone_ACK(ack && !data_owns),
      .iBusWishbone_DAT_MISO(word),
      .iBusWishbone_ERR(1'b0),
      .iBusWishbone_WE(),
      .iBusWishbone_SEL(),
      .iBusWishbone_DAT_MOSI(),
      .iBusWishbone_BTE(),

      .dBusWishbone_CYC(d_cyc),
      .dBusWishbone_STB(d_stb),
      .dBusWishbone_ADR(d_adr),
      .dBusWishbone_CTI(d_cti),
      .dBusWishbone_ACK(ack && data_owns),
      .dBusWishbone_DAT_MISO(word),
      .dBusWishbone_ERR(1'b0),
      .dBusWishbone_WE(d_we),
      .dBusWishbone_SEL(d_sel),
      .dBusWishbone_DAT_MOSI(d_word),
      .dBusWishbone_BTE()
  );

  // +trace=FILE lists each instruction as it retires and each word as it crosses the bus.
  integer trace = 0;
  string  trace_path;
  initial if ($value$plusargs("trace=%s", trace_path)) trace = $fopen(trace_path, "w");
  wire [63:0] cycle = core.CsrPlugin_mcycle;
  always @(posedge clk)
    if (trace != 0) begin
      if (core.lastStageIsFiring)
        $fdisplay(trace, "%0d retire %h %h", cycle, core.lastStagePc, core.lastStageInstruction);
      if (ack)
        $fdisplay(trace, "%0d %0s %h", cycle, !data_owns ? "fetch" : d_we ? "write" : "read", address);
    end
endmodule

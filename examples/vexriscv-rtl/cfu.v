// A four-way int8 multiply-accumulate, with the ports that LiteX and CFU Playground expect.
//   funct3 0: offset = rs1 and sum = rs2. Returns 0.
//   funct3 1: adds (rs1's byte + offset) * rs2's byte to the sum, for each byte. Returns the sum.
// It answers in the cycle after the command.
module Cfu (
    input             clk,
    input             reset,
    input             cmd_valid,
    output            cmd_ready,
    input      [ 9:0] cmd_payload_function_id,
    input      [31:0] cmd_payload_inputs_0,
    input      [31:0] cmd_payload_inputs_1,
    output reg        rsp_valid,
    input             rsp_ready,
    output reg [31:0] rsp_payload_outputs_0
);
  wire [2:0] funct3 = cmd_payload_function_id[2:0];
  wire [31:0] rs1 = cmd_payload_inputs_0, rs2 = cmd_payload_inputs_1;

  reg signed [8:0] offset;
  reg signed [31:0] sum;

  function signed [31:0] product(input signed [7:0] value, input signed [7:0] weight);
    product = (32'(value) + 32'(offset)) * 32'(weight);
  endfunction

  assign cmd_ready = !rsp_valid;

  always @(posedge clk)
    if (reset) begin
      rsp_valid <= 0;
      offset <= 0;
      sum <= 0;
    end else if (rsp_valid) rsp_valid <= !rsp_ready;
    else if (cmd_valid) begin
      rsp_valid <= 1;
      case (funct3)
        0: begin
          offset <= rs1[8:0];
          sum <= rs2;
          rsp_payload_outputs_0 <= 0;
        end
        1: begin : accumulate
          reg signed [31:0] total;
          total = sum + product(rs1[7:0], rs2[7:0]) + product(rs1[15:8], rs2[15:8])
              + product(rs1[23:16], rs2[23:16]) + product(rs1[31:24], rs2[31:24]);
          sum <= total;
          rsp_payload_outputs_0 <= total;
        end
        default: rsp_payload_outputs_0 <= sum;
      endcase
    end
endmodule

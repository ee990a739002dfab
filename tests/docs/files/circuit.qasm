OPENQASM 2.0;
include "qelib1.inc";
qreg q[4];
ry(0.4) q;
cx q[0], q[1];
rzz(0.3) q[1], q[2];
cx q[2], q[3];
rx(0.2) q;

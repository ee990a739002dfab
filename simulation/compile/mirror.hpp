// Takes apart a circuit that is some U, a kick, and U undone.
#pragma once

#include <coset/simulation/compile/folding.hpp>
#include <coset/simulation/model/gate_list.hpp>

#include <span>

namespace coset::detail {

/// A circuit C as U^H K U. With W = U O U^H, the overlap of O and C^H O C is that of W and K^H W K.
///
/// Every unitary circuit has this form, if only with all of it in the kick K. All Cliffords of U are folded away.
struct Mirror {
  /// These rotations take O to W.
  MeteredVector<Operation> half;
  /// This Clifford, and then these rotations, take W to K^H W K.
  CliffordMap kick_clifford;
  MeteredVector<Operation> kick;
};

/// Finds as long a U as it can by moving rotations past those that they commute with. It leaves out those that then
/// cancel, as all do outside the kick's light cone, and those that no string of the observable can come to meet.
/// Requires that there is no channel among the gates.
Mirror find_mirror(const GateList& gates, std::span<const PackedPauli> observable);

}  // namespace coset::detail

// Prints the signatures of intrinsics from the table that the verifier checks
// their calls against.

#include "compat/Intrinsics.h"
#include "compat/Detect.h"
#include "llvm/IR/Intrinsics.h"

namespace llvm::Intrinsic {
namespace fallback {
/// LLVM 19 has this function in the class Function.
template <typename FunctionT = Function> bool isTargetIntrinsic(ID Id) {
  return FunctionT::isTargetIntrinsic(Id);
}
} // namespace fallback
using namespace fallback;
} // namespace llvm::Intrinsic

using namespace passlens;

/// Reads a member of the descriptor D that LLVM 23 renamed.
#define RENAMED(New, Old) compat::firstThatCompiles(D, ALT(It.New), ALT(It.Old))

namespace {

class SignaturePrinter {
public:
  explicit SignaturePrinter(Intrinsic::ID ID) : ID(ID) {
    Intrinsic::getIntrinsicInfoTableEntries(ID, Table);
    // A type can refer to an overloaded type that comes after it.
    for (const Descriptor &D : Table)
      if (D.Kind == Descriptor::VecOfAnyPtrsToElt)
        Overloads.push_back("<N x ptr>");
      else if (D.Kind == RENAMED(Overloaded, Argument) && constraint(D, 0))
        Overloads.push_back(constraint(D, 0));
  }

  std::string line() {
    std::string Returned = nextType(), Parameters;
    while (Next < Table.size())
      Parameters += (Parameters.empty() ? "" : ", ") + nextType();
    return Returned + " @" + Intrinsic::getBaseName(ID).str() + "(" +
           Parameters + ")\n";
  }

private:
  using Descriptor = Intrinsic::IITDescriptor;

  /// Returns TableGen's word for what an overloaded type may be.
  template <typename D>
  static auto constraint(const D &Overloaded, int)
      -> decltype(Overloaded.getOverloadConstraints(), +"") {
    auto [Shape, Element] = Overloaded.getOverloadConstraints();
    return Shape == D::VC_Vector      ? "anyvector"
           : Element == D::EC_Integer ? "anyint"
           : Element == D::EC_Float   ? "anyfloat"
           : Element == D::EC_Pointer ? "anyptr"
                                      : "any";
  }

  /// Before LLVM 23, a repeated overloaded type has the same kind of
  /// descriptor. The result is null for one.
  template <typename D>
  static const char *constraint(const D &Overloaded, ...) {
    auto Kind = Overloaded.getArgumentKind();
    return Kind == D::AK_MatchType    ? nullptr
           : Kind == D::AK_AnyVector  ? "anyvector"
           : Kind == D::AK_AnyInteger ? "anyint"
           : Kind == D::AK_AnyFloat   ? "anyfloat"
           : Kind == D::AK_AnyPointer ? "anyptr"
                                      : "any";
  }

  std::string nextType() {
    const Descriptor &D = Table[Next++];
    if (D.Kind == RENAMED(Overloaded, Argument) ||
        D.Kind == RENAMED(Match, Argument))
      return Overloads[RENAMED(getOverloadIndex(), getArgumentNumber())];
    if (D.Kind == RENAMED(VecElement, VecElementArgument))
      return "element";
    if (D.Kind == RENAMED(SameVecWidth, SameVecWidthArgument))
      return nextType() + " per lane";
    switch (D.Kind) {
    case Descriptor::VecOfAnyPtrsToElt:
      return "<N x ptr>";
    case Descriptor::Void:
      return "void";
    case Descriptor::VarArg:
      return "...";
    case Descriptor::MMX:
      return compat::firstThatCompiles(
          Type::VoidTyID,
          ALT(void(std::decay_t<decltype(It)>::X86_MMXTyID), "x86_mmx"),
          ALT(void(It), "<1 x i64>"));
    case Descriptor::AMX:
      return "x86_amx";
    case Descriptor::Token:
      return "token";
    case Descriptor::Metadata:
      return "metadata";
    case Descriptor::Half:
      return "half";
    case Descriptor::BFloat:
      return "bfloat";
    case Descriptor::Float:
      return "float";
    case Descriptor::Double:
      return "double";
    case Descriptor::Integer:
      return "i" + std::to_string(RENAMED(IntegerWidth, Integer_Width));
    case Descriptor::Pointer: {
      unsigned Space = RENAMED(PointerAddressSpace, Pointer_AddressSpace);
      return Space ? "ptr addrspace(" + std::to_string(Space) + ")" : "ptr";
    }
    case Descriptor::Vector: {
      ElementCount Width = RENAMED(VectorWidth, Vector_Width);
      return (Width.isScalable() ? "<vscale x " : "<") +
             std::to_string(Width.getKnownMinValue()) + " x " + nextType() +
             ">";
    }
    case Descriptor::Struct: {
      std::string Members;
      for (unsigned I = 0; I < RENAMED(StructNumElements, Struct_NumElements);
           ++I)
        Members += (I == 0 ? " " : ", ") + nextType();
      return Members.empty() ? "{}" : "{" + Members + " }";
    }
    default:
      return "?";
    }
  }

  Intrinsic::ID ID;
  SmallVector<Descriptor, 32> Table;
  size_t Next = 0;
  SmallVector<const char *> Overloads;
};

} // namespace

#undef RENAMED

json::Object passlens::listIntrinsics(const Triple &T) {
  std::string Prefix =
      ("llvm." + Triple::getArchTypePrefix(T.getArch()) + ".").str();
  std::string Generic, OfTarget;
  for (Intrinsic::ID ID = 1; ID < Intrinsic::num_intrinsics; ++ID) {
    if (!Intrinsic::isTargetIntrinsic(ID))
      Generic += SignaturePrinter(ID).line();
    else if (Intrinsic::getBaseName(ID).starts_with(Prefix))
      OfTarget += SignaturePrinter(ID).line();
  }
  return json::Object{{"generic", std::move(Generic)},
                      {"default_target", std::move(OfTarget)}};
}

#include "compat/Intrinsics.h"
#include "compat/Detect.h"
#include "llvm/IR/Intrinsics.h"

namespace llvm::Intrinsic {
namespace fallback {
/// LLVM 19 has this in Function.
template <typename FunctionT = Function> bool isTargetIntrinsic(ID Id) {
  return FunctionT::isTargetIntrinsic(Id);
}
} // namespace fallback
using namespace fallback;
} // namespace llvm::Intrinsic

using namespace passlens;

/// Reads a member of D that LLVM 23 renamed.
#define RENAMED(New, Old) compat::firstThatCompiles(D, ALT(It.New), ALT(It.Old))

namespace {

/// Spells one intrinsic's signature from the table that the verifier checks
/// its calls against.
class SignatureSpeller {
public:
  explicit SignatureSpeller(Intrinsic::ID ID) : ID(ID) {
    Intrinsic::getIntrinsicInfoTableEntries(ID, Table);
  }

  /// Adds one line to Out, unless the protocol has no spelling for a type.
  void addTo(std::string &Out) {
    std::string Returned = type(), Parameters;
    while (Next < Table.size())
      Parameters += (Parameters.empty() ? "" : ", ") + type();
    if (!Unknown)
      Out += (Returned + " " + Intrinsic::getBaseName(ID) + Overloads + "(" +
              Parameters + ")\n")
                 .str();
  }

private:
  using Descriptor = Intrinsic::IITDescriptor;

  static std::string overload(unsigned Number) {
    return "$" + std::to_string(Number);
  }

  template <typename D>
  static auto overloadKind(const D &Overloaded, int)
      -> decltype(Overloaded.getOverloadConstraints(), StringRef()) {
    auto [Shape, Element] = Overloaded.getOverloadConstraints();
    return Shape == D::VC_Vector      ? ".$vector"
           : Element == D::EC_Integer ? ".$int"
           : Element == D::EC_Float   ? ".$float"
           : Element == D::EC_Pointer ? ".$ptr"
                                      : ".$any";
  }

  template <typename D>
  static StringRef overloadKind(const D &Overloaded, ...) {
    auto Kind = Overloaded.getArgumentKind();
    return Kind == D::AK_MatchType    ? ""
           : Kind == D::AK_AnyVector  ? ".$vector"
           : Kind == D::AK_AnyInteger ? ".$int"
           : Kind == D::AK_AnyFloat   ? ".$float"
           : Kind == D::AK_AnyPointer ? ".$ptr"
                                      : ".$any";
  }

  /// Spells a type that is overloaded, or that follows from one that is.
  std::string overloadedType(const Descriptor &D) {
    auto Overload = [&] {
      return overload(RENAMED(getOverloadIndex(), getArgumentNumber()));
    };
    if (D.Kind == RENAMED(Overloaded, Argument)) {
      Overloads += overloadKind(D, 0);
      return Overload();
    }
    if (D.Kind == RENAMED(Match, Argument))
      return Overload();
    if (D.Kind == RENAMED(VecElement, VecElementArgument))
      return Overload() + ":lane";
    if (D.Kind == RENAMED(SameVecWidth, SameVecWidthArgument))
      return Overload() + ":" + type();
    if (D.Kind == Descriptor::VecOfAnyPtrsToElt) {
      Overloads += ".$pointers";
      return overload(RENAMED(getOverloadIndex(), getOverloadArgNumber()));
    }
    if (D.Kind != compat::firstThatCompiles(D, ALT(It.OneNthEltsVec),
                                            ALT(It.OneNthEltsVecArgument),
                                            ALT(It.HalfVecArgument))) {
      Unknown = true;
      return "";
    }
    unsigned Parts = 2;
    if (!compat::ifItCompiles(D, ALT(Parts = It.getVectorDivisor())))
      return Overload() + "/2";
    return overload(RENAMED(getOverloadIndex(), getRefArgNumber())) + "/" +
           std::to_string(Parts);
  }

  std::string type() {
    const Descriptor &D = Table[Next++];
    switch (D.Kind) {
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
             std::to_string(Width.getKnownMinValue()) + " x " + type() + ">";
    }
    case Descriptor::Struct: {
      std::string Members;
      for (unsigned I = 0; I < RENAMED(StructNumElements, Struct_NumElements);
           ++I)
        Members += (I == 0 ? " " : ", ") + type();
      return Members.empty() ? "{}" : "{" + Members + " }";
    }
    default:
      return overloadedType(D);
    }
  }

  Intrinsic::ID ID;
  SmallVector<Descriptor, 32> Table;
  size_t Next = 0;
  std::string Overloads;
  bool Unknown = false;
};

} // namespace

#undef RENAMED

json::Object passlens::listIntrinsics(const Triple &T) {
  std::string Prefix =
      ("llvm." + Triple::getArchTypePrefix(T.getArch()) + ".").str();
  std::string Generic, OfTarget;
  for (Intrinsic::ID ID = 1; ID < Intrinsic::num_intrinsics; ++ID) {
    if (!Intrinsic::isTargetIntrinsic(ID))
      SignatureSpeller(ID).addTo(Generic);
    else if (Intrinsic::getBaseName(ID).starts_with(Prefix))
      SignatureSpeller(ID).addTo(OfTarget);
  }
  return json::Object{{"generic", std::move(Generic)},
                      {"default_target", std::move(OfTarget)}};
}

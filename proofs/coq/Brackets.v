(** Bounds over a box for the functions that Interval lacks.

    Each function is monotone, so a check at the corners of the box is enough. [f_bounds] states
    a condition on the box and on the claimed bounds, which come from outside Coq, and [check] tests
    it. *)

From Coq Require Import Reals QArith Qreals Lra Lia.
From Exact Require Import Arithmetic Binomial Divergence Normal Evaluation.
Local Open Scope R_scope.

Definition span : Type := Q * Q.

Definition spans (s : span) (x : R) : Prop := Q2R (fst s) <= x <= Q2R (snd s).

Definition flipped (s : span) : span := (1 - snd s, 1 - fst s)%Q.

Lemma spans_flipped s x : spans (flipped s) (1 - x) <-> spans s x.
Proof. unfold spans, flipped. cbn [fst snd]. rewrite !Q2R_flip. lra. Qed.

(** * Conditions that can be computed *)

Inductive value :=
  | Number (q : Q)
  | Factorial (n : Z)
  | Choose (n k : Z)
  | Tail (k n : Z) (p : Q)
  | Divergence (p q : Q)
  | Gaussian (x : Q).

Inductive condition :=
  | Le (p q : Q)
  | Lt (p q : Q)
  | Below (u v : value)
  | Both (a b : condition)
  | Either (a b : condition).

Local Coercion Number : Q >-> value.
Local Infix "and" := Both (at level 80, right associativity).
Local Infix "or" := Either (at level 85, right associativity).

Definition real (v : value) : R :=
  match v with
  | Number q => Q2R q
  | Factorial n => factorial (IZR n)
  | Choose n k => choose (IZR n) (IZR k)
  | Tail k n p => binomial_cdf (IZR k) (IZR n) (Q2R p)
  | Divergence p q => binary_kl (Q2R p) (Q2R q)
  | Gaussian x => normal_cdf (Q2R x)
  end.

Fixpoint meaning (c : condition) : Prop :=
  match c with
  | Le p q => Q2R p <= Q2R q
  | Lt p q => Q2R p < Q2R q
  | Below u v => real u <= real v
  | Both a b => meaning a /\ meaning b
  | Either a b => meaning a \/ meaning b
  end.

(* The terms of the normal series peak near the [x^2]-th, and fall fast after a few times as
   many. *)
Definition interval_of (bits : positive) (v : value) : I.type :=
  match v with
  | Number q => rational bits q
  | Factorial n => factorial_at bits n
  | Choose n k => if (0 <=? n)%Z then choose_at bits n k else I.nai
  | Tail k n p => if ((0 <=? k) && (k <=? n))%Z then binomial_cdf_at bits k n p else I.nai
  | Divergence p q => binary_kl_at bits p q
  | Gaussian x => normal_cdf_at bits (3 * (Z.abs (Qround.Qfloor x) + 1) ^ 2 + Zpos bits) x
  end.

Fixpoint check (bits : positive) (c : condition) : bool :=
  match c with
  | Le p q => Qle_bool p q
  | Lt p q => negb (Qle_bool q p)
  | Below u v => surely_le bits (interval_of bits u) (interval_of bits v)
  | Both a b => if check bits a then check bits b else false
  | Either a b => if check bits a then true else check bits b
  end.

Lemma interval_holds bits v : holds (interval_of bits v) (real v).
Proof.
  assert (anything : forall x, holds I.nai x) by (intros; unfold holds; now rewrite I.nai_correct).
  destruct v; cbn [interval_of real];
    [apply rational_holds | apply factorial_holds | | | apply binary_kl_holds |
      apply normal_cdf_holds].
  - destruct (Z.leb_spec 0 n); [now apply choose_holds | apply anything].
  - destruct (Z.leb_spec 0 k), (Z.leb_spec k n); [now apply binomial_cdf_holds | apply anything ..].
Qed.

Theorem check_sound bits c : check bits c = true -> meaning c.
Proof.
  induction c as [p q | p q | u v | a ? b ? | a ? b ?]; cbn [check meaning].
  - now intros ?%Qle_bool_iff%Qle_Rle.
  - rewrite negb_true_iff, <- not_true_iff_false, Qle_bool_iff. now intros ?%Qnot_le_lt%Qlt_Rlt.
  - apply surely_le_sound; apply interval_holds.
  - destruct (check bits a); [tauto | easy].
  - destruct (check bits a); tauto.
Qed.

Ltac read := unfold spans; cbn [meaning real fst snd]; rewrite ?RMicromega.Q2R_0, ?RMicromega.Q2R_1.

(** * For each function, a condition that gives its bounds *)

Definition inside (v : value) (out : span) : condition := Below (fst out) v and Below v (snd out).

Lemma Q2R_Z z : Q2R (inject_Z z) = IZR z.
Proof. unfold Q2R. simpl. field. Qed.

Theorem factorial_bounds n out x :
  meaning (inside (Factorial n) out) -> x = IZR n -> spans out (factorial x).
Proof. now intros ? ->. Qed.

Theorem choose_bounds n k out x y :
  meaning (inside (Choose n k) out) -> x = IZR n -> y = IZR k -> spans out (choose x y).
Proof. now intros ? -> ->. Qed.

Theorem normal_cdf_bounds (s out : span) x :
  meaning (Below (fst out) (Gaussian (fst s)) and Below (Gaussian (snd s)) (snd out)) ->
  spans s x -> spans out (normal_cdf x).
Proof. read. intros ? [?%normal_cdf_le ?%normal_cdf_le]. lra. Qed.

Theorem normal_quantile_bounds (s out : span) p :
  meaning (Below (Gaussian (fst out)) (fst s) and Below (snd s) (Gaussian (snd out))) ->
  spans s p -> spans out (normal_quantile p).
Proof.
  read. intros. pose proof (normal_cdf_range (Q2R (fst out))).
  pose proof (normal_cdf_range (Q2R (snd out))).
  split; apply normal_cdf_le; rewrite normal_quantile_is_root; lra.
Qed.

Theorem binomial_cdf_bounds k n (s out : span) x y p :
  meaning (Le 0 (inject_Z k) and Le (inject_Z k) (inject_Z n) and Le 0 (fst s) and Le (snd s) 1 and
           Below (fst out) (Tail k n (snd s)) and Below (Tail k n (fst s)) (snd out)) ->
  x = IZR k -> y = IZR n -> spans s p -> spans out (binomial_cdf x y p).
Proof.
  read. rewrite !Q2R_Z. intros (?%le_IZR & ?%le_IZR & rest) -> -> range. revert rest.
  rewrite (INR_Z k), (INR_Z n), !binomial_cdf_fewer by lia. intros (? & ? & low & high).
  split; [apply (Rle_trans _ _ _ low) | eapply Rle_trans, high]; apply fewer_antitone; lra.
Qed.

Definition binomial_limit k n (s out : span) : condition :=
  Le 0 (inject_Z k) and Le (inject_Z k) (inject_Z n) and Lt 0 (fst s) and Lt (snd s) 1 and
  Le (fst out) 1 and
  if (k =? n)%Z then Le 1 (snd out)
  else (Le (fst out) 0 or Below (snd s) (Tail k n (fst out))) and
       (Le 1 (snd out) or Le 0 (snd out) and Below (Tail k n (snd out)) (fst s)).

Theorem binomial_upper_bounds k n s out x y alpha : meaning (binomial_limit k n s out) ->
  x = IZR k -> y = IZR n -> spans s alpha -> spans out (binomial_upper x y alpha).
Proof.
  unfold binomial_limit. destruct (Z.eqb_spec k n) as [-> | other]; read; rewrite !Q2R_Z.
  { intros ? -> -> _. unfold binomial_upper. destruct Req_EM_T; lra. }
  intros (?%le_IZR & ?%le_IZR & rest) -> -> range. revert rest. rewrite (INR_Z k), (INR_Z n) by lia.
  assert (less : (Z.to_nat k < Z.to_nat n)%nat) by lia.
  pose proof (binomial_upper_is_root _ _ alpha less) as root. set (u := binomial_upper _ _ _) in *.
  rewrite !binomial_cdf_fewer in * by lia.
  pose proof (fewer_decreasing _ _ u (Q2R (fst out)) less).
  pose proof (fewer_decreasing _ _ (Q2R (snd out)) u less). lra.
Qed.

Theorem binomial_lower_bounds k n s out x y alpha :
  meaning (binomial_limit (n - k) n s (flipped out)) ->
  x = IZR k -> y = IZR n -> spans s alpha -> spans out (binomial_lower x y alpha).
Proof.
  intros limit -> -> range. apply spans_flipped. unfold binomial_lower.
  replace (1 - (1 - _)) with (binomial_upper (IZR n - IZR k) (IZR n) alpha) by ring.
  apply (binomial_upper_bounds _ _ _ _ _ _ _ limit); [now rewrite minus_IZR | easy ..].
Qed.

(* The divergence where [p <= q]; the rest is its mirror image. *)
Definition rising_divergence (s t out : span) : condition :=
  Lt (snd t) (fst s) or
  Le 1 (fst s) and Le (snd t) 1 and inside 0%Q out or
  Le 0 (fst s) and Lt (snd t) 1 and Below (Divergence (fst s) (snd t)) (snd out) and
  (Le (fst out) 0 or Le (snd s) (fst t) and Below (fst out) (Divergence (snd s) (fst t))).

Lemma rising_divergence_bounds s t out p q :
  meaning (rising_divergence s t out) -> spans s p -> spans t q -> p <= q ->
  spans out (binary_kl p q).
Proof.
  unfold rising_divergence, inside. read.
  intros [| [|]] ? ? ?; [lra | replace q with p; rewrite ?binary_kl_same; lra |].
  pose proof (binary_kl_nested (Q2R (fst s)) p q (Q2R (snd t))).
  pose proof (pow2_ge_0 (q - Q2R (snd t))).
  pose proof (binary_kl_nested p (Q2R (snd s)) (Q2R (fst t)) q).
  pose proof (pow2_ge_0 (Q2R (fst t) - q)).
  pose proof (binary_kl_nonneg p q). pose proof (pow2_ge_0 (p - q)). lra.
Qed.

Theorem binary_kl_bounds s t out p q :
  meaning (rising_divergence s t out and rising_divergence (flipped s) (flipped t) out) ->
  spans s p -> spans t q -> spans out (binary_kl p q).
Proof.
  intros [up down] Hp Hq. destruct (Rle_dec p q); [now apply (rising_divergence_bounds s t) |].
  rewrite <- binary_kl_flip.
  apply (rising_divergence_bounds _ _ _ _ _ down); [now apply spans_flipped .. | lra].
Qed.

Definition kl_limit (s t out : span) : condition :=
  Le 0 (fst s) and Le (snd s) 1 and Le 0 (fst t) and
  (Le (fst out) (fst s) or Lt (fst out) 1 and Below (Divergence (fst s) (fst out)) (fst t)) and
  (Le 1 (snd out) or Le (snd s) (snd out) and Below (snd t) (Divergence (snd s) (snd out))).

Theorem kl_upper_bounds s t out r level :
  meaning (kl_limit s t out) -> spans s r -> spans t level -> spans out (kl_upper r level).
Proof.
  unfold kl_limit. read. intros (? & ? & ? & low & high) ? ?.
  assert (risk : 0 <= r <= 1) by lra. assert (nonneg : 0 <= level) by lra.
  pose proof (le_kl_upper r level risk nonneg).
  pose proof (kl_upper_is_root r level risk nonneg) as root.
  destruct (kl_upper_greatest r level risk nonneg) as [[? _] greatest].
  set (u := kl_upper r level) in *. set (a := Q2R (fst out)) in *. set (b := Q2R (snd out)) in *.
  split.
  - destruct (Rle_dec a r); [lra |]. apply greatest. unfold kl_le, kl_finite.
    pose proof (binary_kl_nested (Q2R (fst s)) r a a). pose proof (pow2_ge_0 (a - a)). lra.
  - apply Rnot_lt_le. intros beyond. assert (0 < (b - u) ^ 2) by nra.
    pose proof (binary_kl_nested r (Q2R (snd s)) b u). lra.
Qed.

Theorem kl_lower_bounds s t out r level :
  meaning (kl_limit (flipped s) t (flipped out)) -> spans s r -> spans t level ->
  spans out (kl_lower r level).
Proof.
  intros limit Hr%spans_flipped Hl. apply spans_flipped. rewrite kl_lower_mirror.
  - replace (1 - (1 - _)) with (kl_upper (1 - r) level) by ring.
    now apply (kl_upper_bounds _ _ _ _ _ limit).
  - revert limit Hr. unfold kl_limit. read. lra.
  - revert limit Hl. unfold kl_limit. read. lra.
Qed.

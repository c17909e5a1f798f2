(** The recorded operations. Each statement is generated from the tape, and is matched here, node
    for node, against a lemma. So any change to an operation or to a constant fails in this file,
    and a change to a table in the lemma that checks it. *)

From Exact Require Import Doubles Invariant Tables Statements.
From Exact Require Import Arithmetic Selections Series Logarithm Exponential Rounding Ranges
  Midpoints.
From Interval Require Import Tactic.

Theorem add_correct : add_statement.
Proof. branches; first [ eapply add_positive; side | eapply add_signed; side ]. Qed.

Theorem multiply_correct : multiply_statement.
Proof.
  branches.
  all: assert (P : holds (grown K) r (tx * ty) /\ (0 < value x * value y -> positive r))
         by (eapply product; side).
  all: repeat match goal with |- _ /\ _ => split end; apply P; now apply Rmult_lt_0_compat.
Qed.

Theorem square_correct : square_statement.
Proof.
  branches.
  all: assert (P : holds (grown K) r (tx * tx) /\ (0 < value x * value x -> positive r))
         by (unfold r; rewrite <- (Rmax_left (gain x) (gain x)) by lra; eapply product; side).
  all: split; apply P; operand H H0; apply Rsqr_pos_lt; intros Z; rewrite Z, Rabs_R0 in *; lra.
Qed.

Notation quotient_claims K x y tx ty r :=
  (holds (grown K) r (tx / ty) /\ short r /\ (positive x -> positive y -> positive r)).

Theorem divide_correct : divide_statement.
Proof.
  branches; assert (quotient_claims K x y tx ty r) by (eapply quotient; side); tauto.
Qed.

Theorem divide_by_exact_correct : divide_by_exact_statement.
Proof.
  branches; enough (quotient_claims K x y tx ty r) by tauto.
  all: match goal with E : exact ?y, N : near ?x = _ |- _ =>
         destruct x as [hx lx nx gx ex], y as [hy ly ny gy ey]; pose proof E as (Ly & Ny & _);
         cbn [hi lo near] in Ly, Ny, N; subst ly ny nx end.
  all: match goal with Hx : holds ?K ?x ?tx, Hy : holds _ ?y ?ty |- holds _ _ (?tx / ?ty) /\ _ =>
         eapply (quotient_by_exact K x y tx ty) end; try side.
  all: fields; rewrite ?Rmult_0_r, ?Rplus_0_r, ?(rnd_exact 0), ?Rminus_0_r, ?(rnd_exact (rnd _))
    by auto.
  all: reflexivity.
Qed.

Theorem sqrt_correct : sqrt_statement.
Proof. branches; eapply root; side. Qed.

(** Put the parts of an exact operand in place. *)
Ltac exact_operand := match goal with E : exact ?x |- _ =>
  destruct x as [hx lx nx gx ex]; pose proof E as (Lx & Nx & Gx & Ex);
    cbn [hi lo near gain error] in Lx, Nx, Gx, Ex;
  subst lx nx gx ex end.

Theorem scale_correct : scale_statement.
Proof.
  branches; pose proof (bpow_gt_0 radix2 k).
  all: assert (P : Rabs p = bpow radix2 k) by (split_Rabs; lra).
  all: try exact_operand.
  all: match goal with HK : _ <= 1.01, Hx : holds ?K ?x ?t, P : Rabs ?p = bpow _ ?k |- _ =>
         pose proof (scaled K x t p k HK Hx P ltac:(side)) as (A & S & Pos) end.
  all: cbn [hi lo near gain error] in A, S, Pos; rewrite ?Rmult_0_l, ?(rnd_exact 0) in A, S, Pos
    by easy.
  all: repeat match goal with |- _ /\ _ => split end; auto; try easy; apply Pos; auto; lra.
Qed.

Theorem absolute_correct : absolute_statement.
Proof.
  branches; operand H H0; pose proof (signs _ _ _ H H0); pose proof (near_positive _ _ _ H H0).
  all: assert (A : holds (grown K) r (Rabs tx) /\ positive r /\ (short x -> short r));
    [| repeat match goal with |- _ /\ _ => split end; try tauto; now unfold exact ].
  all: try exact_operand; eapply (upright _ _ _ _ _ _ H H0); intros N.
  all: repeat match goal with v := _ |- _ => subst v end; rewrite ?flip_sign by easy.
  all: try first [ rewrite Rlt_bool_false by exact N | rewrite Rlt_bool_true by exact N ].
  all: fields; intuition lra.
Qed.

Theorem minimum_correct : minimum_statement.
Proof.
  branches; destruct (order K x y tx ty) as (Less & More); auto.
  all: enough (holds (grown K) r (Rmin tx ty) /\ (positive x -> positive y -> positive r)) by tauto.
  all: eapply chosen; try side; try apply double_rnd; intros a b **; split; intros D.
  all: first [ apply Less in D | apply More in D; rewrite Rmin_comm ]; eapply nearly_least;
    try eassumption; lra.
Qed.

Theorem maximum_correct : maximum_statement.
Proof.
  branches; destruct (order K x y tx ty) as (Less & More); auto.
  all: enough (holds (grown K) r (Rmax tx ty) /\ (positive y -> positive x -> positive r)) by tauto.
  all: eapply chosen; try side; try apply double_rnd; intros a b **; split; intros D.
  all: first [ apply Less in D; rewrite Rmax_comm | apply More in D ]; eapply nearly_greatest;
    try eassumption; lra.
Qed.

Ltac rounded_to_whole K x tx r to_whole :=
  enough (holds (grown K) r (IZR (to_whole tx)) /\ (positive x -> positive r) /\ exact r) by tauto;
  let V := fresh in first
  [ match goal with Hx : holds K x tx, E :
    exact x |- _ => pose proof (exact_value _ _ _ Hx E) as V end;
    exact_operand; cbn [hi] in V
  | assert (V := same_rounding (near x) tx);
    specialize (V ltac:(eapply same_whole; cycle 4; side)) ];
  match goal with HK : _ <= 1.01, Hx :
    holds _ _ _ |- _ => apply (whole_holds _ _ _ to_whole HK Hx) end;
  first [ assumption | apply V | now rewrite V ].

Theorem floor_correct : floor_statement.
Proof. branches; rounded_to_whole K x tx r Zfloor. Qed.

Theorem ceil_correct : ceil_statement.
Proof. branches; rounded_to_whole K x tx r Zceil. Qed.

(** Reduce a claim about the result [w] of two whole operands to their sizes and signs. *)
Ltac whole_operands K x y tx ty w t on_integers :=
  match goal with
  | Hx : holds K x tx, Ex : exact x, Wx : whole_between _ _ (hi x),
    Hy : holds K y ty, Ey : exact y, Wy : whole_between _ _ (hi y) |- _ =>
      let m := fresh in let n := fresh in let Em := fresh in let En := fresh in
      let Sx := fresh in let Sy := fresh in
      destruct Wx as ((m & Em) & Sx), Wy as ((n & En) & Sy);
      pose proof (mul_le _ _ _ _ (proj2 Sx) (proj2 Sy)); pose proof (Rabs_triang (hi x) (hi y));
      pose proof (abs_between (hi y)); pose proof (proj1 Ex); pose proof (proj1 Ey);
      destruct (whole_result K w t) as (? & ? & ? & ?);
      [ apply Hx | exists (on_integers m n); rewrite ?plus_IZR, ?mult_IZR, Em, En; reflexivity
      | rewrite (exact_value _ _ _ Hx Ex), (exact_value _ _ _ Hy Ey); reflexivity | lra
      | match goal with R : _ <= Rabs _ <= _ |- _ => apply R end | ]
  end;
  repeat match goal with |- _ /\ _ => split end; try assumption;
  match goal with P : _ -> _ |- _ => apply P end; unfold positive in *.

Theorem add_whole_correct : add_whole_statement.
Proof.
  branches; whole_operands K x y tx ty (hi x + hi y) (tx + ty) Z.add; try lra.
  all: rewrite (Rabs_pos_eq (hi x)) in * by lra; lra.
Qed.

Theorem multiply_whole_correct : multiply_whole_statement.
Proof.
  branches; whole_operands K x y tx ty (hi x * hi y) (tx * ty) Z.mul.
  all: first [ lra | apply Rmult_lt_0_compat; lra ].
Qed.

Theorem complement_correct : complement_statement.
Proof. branches; eapply one_minus; try side; tauto. Qed.

Theorem require_sign_correct : require_sign_statement.
Proof.
  branches; operand H H0; pose proof (guarded K x tx H H0 ltac:(assumption)); unfold positive in *.
  all: assert (Rabs (value x) = value x \/ Rabs (value x) = - value x)
    by (unfold Rabs; case Rcase_abs; lra).
  all: bounds.
Qed.

Theorem doubt_correct : doubt_statement.
Proof. branches; eapply (doubt K x tx); side. Qed.

Theorem add_range_correct : add_range_statement.
Proof.
  branches; [apply signed_sum_range with (lx := least_x) (ly := least_y) | apply sum_range].
  all: try assumption; eapply near_positive; eassumption.
Qed.

Theorem multiply_range_correct : multiply_range_statement.
Proof. branches; apply product_range; assumption. Qed.

Theorem divide_range_correct : divide_range_statement.
Proof. branches; apply quotient_range; assumption. Qed.

Theorem minimum_range_correct : minimum_range_statement.
Proof. branches; apply (choice_range (near x) (near y)); auto; apply Rmin_case; auto. Qed.

Theorem maximum_range_correct : maximum_range_statement.
Proof. branches; apply (choice_range (near y) (near x)); auto; apply Rmax_case; auto. Qed.

Theorem sqrt_range_correct : sqrt_range_statement.
Proof. branches; apply root_range; side. Qed.

Theorem log_range_correct : log_range_statement.
Proof.
  branches; rewrite (Rabs_pos_eq (near x)) in * by assumption.
  all: set (v := near x) in *; split; interval with (i_prec 60).
Qed.

Theorem exp_range_correct : exp_range_statement.
Proof. branches; set (v := near x) in *; split; interval. Qed.

Ltac by_parts x := eapply (parts _ x); try side.

Theorem log_correct : log_statement.
Proof.
  branches; assert (P : positive x) by side.
  all: lazymatch goal with
    | |- holds _ _ _ => apply plain; auto; apply renormalised; [| side]
    | r := Pair ?h ?l _ _ _, P : positive ?x |- _ =>
        enough (conditioned STEP 2 h l (ln (value x)) /\ 0 < h + l) as (? & ?)
          by (split; [now apply plain | easy]);
        apply large; [| lra | rewrite <- (Rabs_pos_eq (value x)) by (now left); lra | side]
    end.
  all: apply plain_parts; by_parts x; apply plain_table.
Qed.

Theorem log_of_multiple_correct : log_of_multiple_statement.
Proof.
  branches.
  all: lazymatch goal with
    | |- holds _ _ _ => eapply of_multiple; try eassumption; apply renormalised; [| side]
    | r := Pair ?h ?l _ _ _, _ : gain ?y <= _ /\ gain ?z = 1 |- _ =>
        enough (conditioned (2 * STEP) 2 h l (ln (value y * value z)) /\ 0 < h + l) as (? & ?)
          by (split; [eapply of_multiple; eassumption | easy]);
        apply large; [| lra | lra | side]
    end.
  all: match goal with s := rnd (?p + ?q), _ := rnd (?s' * 2199023255552) |- _ =>
         constr_eq s s'; eapply (moved_parts _ _ _ _ p q); try eassumption end.
  all: first [ intros Dp Dq B; by_parts y; intros J; now apply moved_table | by_parts z;
    apply plain_table ].
Qed.

Theorem log_of_two_correct : log_of_two_statement.
Proof.
  branches. split; [| unfold positive, r; fields; lra].
  apply (holds_later 1). { destruct H0. unfold grown. lra. }
  assert (D : forall m e, (Z.abs m < 2 ^ 53 /\ -1074 <= e)%Z ->
    forall v, v = IZR m * bpow radix2 e -> double v).
  { intros m e ? v ->. apply generic_format_FLT. now exists (Float radix2 m e). }
  assert (D1 : double (hi r)) by (apply (D 6243314768165359 (-53))%Z; [easy | simpl; lra]).
  assert (D2 : double (lo r)) by (apply (D 7525737178955839 (-108))%Z; [easy | simpl; lra]).
  unfold holds, shaped, r in *. fields. rewrite (Rabs_pos_eq (_ + _)) by lra.
  repeat apply conj; auto; try (intros _; interval with (i_prec 120)); bounds.
Qed.

Theorem exp_correct : exp_statement.
Proof. branches; eapply exponential; side. Qed.

Ltac by_test lemma := branches; first
  [ eapply exactly; eassumption || typeclasses eauto
  | eapply lemma; try eassumption; first [ reflexivity | eapply hi_positive; eassumption ] ].

Theorem round_nearest_correct : round_nearest_statement.
Proof. by_test nearest. Qed.

Theorem round_up_correct : round_up_statement.
Proof. by_test up. Qed.

Theorem round_down_correct : round_down_statement.
Proof. by_test down. Qed.

(** * The midpoints of the careful pass *)

Theorem two_sum_correct : two_sum_statement.
Proof. branches; apply exact_sum; assumption. Qed.

Theorem fast_two_sum_correct : fast_two_sum_statement.
Proof. branches; apply exact_fast_sum; assumption. Qed.

Theorem two_product_correct : two_product_statement.
Proof. branches; apply exact_product; assumption. Qed.

Theorem plus_correct : plus_statement.
Proof. branches; apply (midpoint_sum hx lx hy ly); assumption. Qed.

Theorem times_correct : times_statement.
Proof. branches; apply (midpoint_product hx lx hy ly); assumption. Qed.

Theorem quotient_correct : quotient_statement.
Proof. branches; apply (midpoint_quotient hx lx hy ly); assumption. Qed.

Theorem square_root_correct : square_root_statement.
Proof. branches; apply (midpoint_root hx lx); assumption. Qed.

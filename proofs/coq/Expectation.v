(* The expectation of a bounded random variable, as the limit of its Lebesgue sums.

   The limit exists, and lies between the means of all step functions below and above the
   variable. That makes it the Lebesgue integral. Integral.v extends it to unbounded variables. *)

From Coq Require Import Reals Lra Lia ClassicalEpsilon.
From Exact Require Import Measure Random Finite.
Open Scope R_scope.

Lemma lt_INR_up x : x < INR (Z.to_nat (up x)).
Proof.
  rewrite INR_IZR_INZ. apply Rlt_le_trans with (IZR (up x)); [apply archimed | apply IZR_le; lia].
Qed.

(** * The [n]-th grid cuts the interval from -(n + 1) to n + 1 into steps of 1/(n + 1) *)

Definition mesh (n : nat) : R := / INR (S n).
Definition steps (n : nat) : nat := 2 * S n * S n.
Definition grid (n k : nat) : R := INR k * mesh n - INR (S n).

Lemma mesh_pos n : 0 < mesh n.
Proof. apply inv_succ_pos. Qed.

Lemma mesh_antitone n m : (n <= m)%nat -> mesh m <= mesh n.
Proof. intros later. apply Rinv_le_contravar; [apply lt_0_INR | apply le_INR]; lia. Qed.

Lemma grid_succ n k : grid n (S k) = grid n k + mesh n.
Proof. unfold grid. rewrite (S_INR k). ring. Qed.

Lemma grid_lt_inv n i j : grid n i < grid n j -> (i < j)%nat.
Proof. unfold grid. intros less. apply INR_lt. pose proof (mesh_pos n). nra. Qed.

Lemma exists_step n x :
  Rabs x < INR (S n) -> exists k, (k < steps n)%nat /\ grid n k <= x < grid n (S k).
Proof.
  intros inside. apply Rabs_def2 in inside.
  assert (first : grid n 0 <= x) by (unfold grid; change (INR 0) with 0; lra).
  assert (last : x < grid n (steps n)).
  { replace (grid n (steps n)) with (INR (S n)); [lra |].
    unfold grid, steps, mesh. rewrite !mult_INR. change (INR 2) with 2.
    field. now apply not_0_INR. }
  induction (steps n) as [| k IH]; [lra |]. apply exists_below_succ.
  destruct (Rlt_le_dec x (grid n k)); auto.
Qed.

Section Expectation.
Context {Omega : Space}.
Implicit Types (X Y : Omega -> R) (A B : nat -> Omega -> Prop).

(* The mean of the step function that is [x k] on [A k]. *)
Definition step_mean n A (x : nat -> R) : R := sum_below n (fun k => x k * P (A k)).

Definition level X n k (w : Omega) : Prop := grid n k <= X w < grid n (S k).

Definition lebesgue_sum X n : R := step_mean (steps n) (level X n) (grid n).

Definition expectation X : R := epsilon (inhabits 0) (Un_cv (lebesgue_sum X)).

Definition bounded_variable X : Prop := random_variable X /\ exists c, forall w, Rabs (X w) <= c.

Lemma bounded_of_range X a b :
  random_variable X -> (forall w, a <= X w <= b) -> bounded_variable X.
Proof.
  intros HX range. split; [exact HX |].
  exists (Rabs a + Rabs b). intros w. specialize (range w). split_Rabs; lra.
Qed.

(** * Step functions *)

Lemma step_mean_affine n A x c d :
  partition n A -> step_mean n A (fun k => c * x k + d) = c * step_mean n A x + d.
Proof.
  intros parts. rewrite <- (Rmult_1_r d) at 1. rewrite <- (sum_parts_eq_one n A parts).
  unfold step_mean. rewrite !mul_sum_below, <- sum_below_add. apply sum_below_ext. intros. ring.
Qed.

Lemma step_mean_refine n m A B x : partition n A -> partition m B ->
  step_mean n A x = sum_below n (fun i => sum_below m (fun j => x i * P (fun w => A i w /\ B j w))).
Proof.
  intros HA HB. apply sum_below_ext. intros i _.
  rewrite <- mul_sum_below, <- P_eq_sum_parts; [reflexivity | exact HB | apply HA].
Qed.

Lemma step_mean_le n m A B x y slack : partition n A -> partition m B ->
  (forall i j w, A i w -> B j w -> x i <= y j + slack) ->
  step_mean n A x <= step_mean m B y + slack.
Proof.
  (* Compare the two on each part of their common refinement. *)
  intros HA HB below. rewrite <- (Rmult_1_l (step_mean m B y)), <- step_mean_affine by exact HB.
  rewrite (step_mean_refine n m A B), (step_mean_refine m n B A), sum_below_comm by assumption.
  apply sum_below_le. intros j _. apply sum_below_le. intros i _.
  rewrite (P_ext _ _ (fun w => and_comm (B j w) (A i w))).
  destruct (classic (exists w, A i w /\ B j w)) as [(w & Ai & Bj) | empty].
  - apply Rmult_le_compat_r; [apply P_nonneg |]. rewrite Rmult_1_l. eauto.
  - rewrite P_impossible by eauto. lra.
Qed.

(** * Convergence *)

Lemma partition_level X n :
  random_variable X -> (forall w, Rabs (X w) < INR (S n)) -> partition (steps n) (level X n).
Proof.
  intros HX inside. split.
  - intros k. apply event_and; [apply event_le | apply event_lt]; auto using random_const.
  - intros i j w [] [].
    assert (i < S j /\ j < S i)%nat; [split; apply (grid_lt_inv n); lra | lia].
  - intros w. apply exists_step, inside.
Qed.

Lemma eventually_fine X eps : bounded_variable X -> 0 < eps ->
  exists start, forall n, (start <= n)%nat -> partition (steps n) (level X n) /\ mesh n < eps.
Proof.
  intros [HX [c bound]] positive.
  pose proof (lt_INR_up c) as beyond. set (wide := Z.to_nat (up c)) in beyond.
  destruct (exists_inv_lt eps positive) as [fine small].
  exists (wide + fine)%nat. intros n later. split.
  - apply partition_level; [exact HX |]. intros w. specialize (bound w).
    assert (INR wide <= INR (S n)) by (apply le_INR; lia). lra.
  - eapply Rle_lt_trans, small. apply mesh_antitone. lia.
Qed.

Theorem lebesgue_sum_converges X :
  bounded_variable X -> Un_cv (lebesgue_sum X) (expectation X).
Proof.
  intros HX. unfold expectation. apply epsilon_spec, ex_of_sig, R_complete. intros eps positive.
  destruct (eventually_fine X eps HX positive) as [start fine]. exists start.
  assert (close : forall n m, (start <= n)%nat -> (start <= m)%nat ->
                  lebesgue_sum X n - lebesgue_sum X m < eps).
  { intros n m [Hn _]%fine [Hm small]%fine.
    enough (lebesgue_sum X n <= lebesgue_sum X m + mesh m) by lra.
    apply step_mean_le; auto. intros i j w [above _] [_ below]. rewrite grid_succ in below. lra. }
  intros n m Hn Hm. pose proof (close n m Hn Hm). pose proof (close m n Hm Hn).
  apply Rabs_def1; lra.
Qed.

Lemma exists_fine_grid X eps : bounded_variable X -> 0 < eps -> exists n,
  partition (steps n) (level X n) /\ mesh n < eps /\ Rabs (lebesgue_sum X n - expectation X) < eps.
Proof.
  intros HX positive. destruct (eventually_fine X eps HX positive) as [n fine].
  destruct (lebesgue_sum_converges X HX eps positive) as [m near].
  exists (n + m)%nat. apply and_assoc. split; [apply fine | apply near]; lia.
Qed.

(** * The expectation lies between step functions *)

Theorem step_mean_le_expectation X n A x : bounded_variable X -> partition n A ->
  (forall k w, A k w -> x k <= X w) -> step_mean n A x <= expectation X.
Proof.
  intros HX HA below. apply le_epsilon. intros eps positive.
  destruct (exists_fine_grid X (eps / 2) HX) as (m & Hm & fine & near%Rabs_def2); [lra |].
  enough (step_mean n A x <= lebesgue_sum X m + mesh m) by lra.
  apply step_mean_le; auto. intros i j w Ai%below [_ upper]. rewrite grid_succ in upper. lra.
Qed.

Theorem expectation_le_step_mean X n A x : bounded_variable X -> partition n A ->
  (forall k w, A k w -> X w <= x k) -> expectation X <= step_mean n A x.
Proof.
  intros HX HA above. apply le_epsilon. intros eps positive.
  destruct (exists_fine_grid X eps HX positive) as (m & Hm & _ & near%Rabs_def2).
  enough (lebesgue_sum X m <= step_mean n A x + 0) by lra.
  apply step_mean_le; auto. intros i j w [lower _] Aj%above. lra.
Qed.

Corollary expectation_step X n A x : bounded_variable X -> partition n A ->
  (forall k w, A k w -> X w = x k) -> expectation X = step_mean n A x.
Proof.
  intros HX HA same.
  apply Rle_antisym; [apply expectation_le_step_mean | apply step_mean_le_expectation]; auto.
  all: intros k w Ak%same; lra.
Qed.

Lemma level_near X n k w c : level X n k w -> Rabs (c * X w - c * grid n k) <= Rabs c * mesh n.
Proof. unfold level. rewrite grid_succ. intros between. split_Rabs; nra. Qed.

Theorem expectation_le_affine X Y c d : bounded_variable X -> bounded_variable Y ->
  (forall w, Y w <= c * X w + d) -> expectation Y <= c * expectation X + d.
Proof.
  intros HX HY below. apply le_epsilon. intros eps positive. pose proof (Rabs_pos c).
  set (delta := eps / (2 * Rabs c + 1)).
  assert (0 < delta) by (apply Rdiv_lt_0_compat; lra).
  assert (delta * (2 * Rabs c + 1) = eps) by (unfold delta; field; lra).
  destruct (exists_fine_grid X delta HX) as (n & parts & fine & near); [assumption |].
  assert (expectation Y <= c * lebesgue_sum X n + (d + Rabs c * mesh n)).
  { unfold lebesgue_sum. rewrite <- step_mean_affine by exact parts.
    apply expectation_le_step_mean; auto.
    intros k w within%(level_near X n k w c). specialize (below w).
    pose proof (Rle_abs (c * X w - c * grid n k)). lra. }
  pose proof (Rle_abs (c * (lebesgue_sum X n - expectation X))) as error.
  rewrite Rabs_mult in error. nra.
Qed.

Theorem expectation_range X a b :
  random_variable X -> (forall w, a <= X w <= b) -> a <= expectation X <= b.
Proof.
  intros HX range. pose proof (bounded_of_range X a b HX range) as bounded.
  destruct (exists_fine_grid X 1 bounded Rlt_0_1) as [n [parts _]].
  assert (constant : forall c, step_mean (steps n) (level X n) (fun _ => c) = c).
  { intros c. unfold step_mean. rewrite <- mul_sum_below, sum_parts_eq_one by exact parts. ring. }
  rewrite <- (constant a), <- (constant b).
  split; [apply step_mean_le_expectation | apply expectation_le_step_mean]; auto.
  all: intros k w _; apply range.
Qed.

(** * Additivity *)

Lemma bounded_const c : bounded_variable (fun _ => c).
Proof. split; [apply random_const | exists (Rabs c); intros; lra]. Qed.

Lemma bounded_add X Y :
  bounded_variable X -> bounded_variable Y -> bounded_variable (fun w => X w + Y w).
Proof.
  intros [HX [c small]] [HY [d small']]. split; [now apply random_add |].
  exists (c + d). intros w. generalize (small w) (small' w). split_Rabs; lra.
Qed.

Lemma bounded_mul X Y :
  bounded_variable X -> bounded_variable Y -> bounded_variable (fun w => X w * Y w).
Proof.
  intros [HX [c small]] [HY [d small']]. split; [now apply random_mul |].
  exists (c * d). intros w. rewrite Rabs_mult. apply Rmult_le_compat; auto using Rabs_pos.
Qed.

Lemma expectation_affine X Y c d : bounded_variable X -> bounded_variable Y ->
  (forall w, Y w = c * X w + d) -> expectation Y = c * expectation X + d.
Proof.
  intros HX HY same. apply Rle_antisym; [apply expectation_le_affine; auto using Req_le |].
  pose proof (bounded_mul _ _ (bounded_const (-1)) HY) as opposite.
  assert (expectation (fun w => -1 * Y w) <= - c * expectation X + - d).
  { apply expectation_le_affine; trivial. intros w. rewrite same. lra. }
  enough (- expectation Y <= expectation (fun w => -1 * Y w)) by lra.
  apply le_epsilon. intros eps positive.
  destruct (exists_fine_grid Y (eps / 2) HY) as (n & parts & fine & near%Rabs_def2); [lra |].
  enough (-1 * lebesgue_sum Y n + - mesh n <= expectation (fun w => -1 * Y w)) by lra.
  unfold lebesgue_sum. rewrite <- step_mean_affine by exact parts.
  apply step_mean_le_expectation; trivial. intros k w [_ upper]. rewrite grid_succ in upper. lra.
Qed.

Lemma partition_pairs n m A B : partition n A -> partition m B ->
  partition (n * m) (fun k w => A (k / m)%nat w /\ B (k mod m) w).
Proof.
  intros HA HB. split.
  - intros k. apply event_and; [apply HA | apply HB].
  - intros i j w [Ai Bi] [Aj Bj]. rewrite (Nat.div_mod_eq i m), (Nat.div_mod_eq j m).
    now rewrite (partition_disjoint _ _ HA _ _ w Ai Aj), (partition_disjoint _ _ HB _ _ w Bi Bj).
  - intros w. destruct (partition_covers _ _ HA w) as (i & ? & ?).
    destruct (partition_covers _ _ HB w) as (j & ? & ?). exists (m * i + j)%nat.
    rewrite <- (Nat.div_unique _ m i j), <- (Nat.mod_unique _ m i j) by easy. split; [nia | easy].
Qed.

(* On the common refinement of two fine grids, both variables are nearly constant. *)
Lemma expectation_superadditive X Y : bounded_variable X -> bounded_variable Y ->
  expectation X + expectation Y <= expectation (fun w => X w + Y w).
Proof.
  intros HX HY. apply le_epsilon. intros eps positive.
  destruct (exists_fine_grid X (eps / 2) HX) as (n & HA & ? & _); [lra |].
  destruct (exists_fine_grid Y (eps / 2) HY) as (m & HB & ? & _); [lra |].
  pose proof (partition_pairs _ _ _ _ HA HB) as parts.
  set (C k w := level X n (k / steps m) w /\ level Y m (k mod steps m) w) in parts.
  set (x k := grid n (k / steps m)). set (y k := grid m (k mod steps m)).
  set (mean := step_mean (steps n * steps m) C).
  assert (mean (fun k => x k + y k) = mean x + mean y).
  { unfold mean, step_mean. rewrite <- sum_below_add. apply sum_below_ext. intros. ring. }
  enough (expectation X <= 1 * mean x + mesh n /\ expectation Y <= 1 * mean y + mesh m /\
          mean (fun k => x k + y k) <= expectation (fun w => X w + Y w)) by lra.
  unfold mean. rewrite <- !step_mean_affine by exact parts.
  split; [| split]; [apply expectation_le_step_mean .. | apply step_mean_le_expectation].
  all: auto using bounded_add; unfold C, level, x, y; intros k w; rewrite !grid_succ; lra.
Qed.

Theorem expectation_add X Y : bounded_variable X -> bounded_variable Y ->
  expectation (fun w => X w + Y w) = expectation X + expectation Y.
Proof.
  intros HX HY. apply Rle_antisym; [| now apply expectation_superadditive].
  pose proof (bounded_add X Y HX HY) as both.
  pose proof (bounded_mul _ _ (bounded_const (-1)) HY) as opposite.
  pose proof (expectation_superadditive _ _ both opposite) as less. cbv beta in *.
  rewrite (expectation_affine Y (fun w => -1 * Y w) (-1) 0),
    (expectation_affine X (fun w => X w + Y w + -1 * Y w) 1 0) in less.
  all: auto using bounded_add; intros; lra.
Qed.

End Expectation.

(** The invariant at the head of pairs.py, and how an operation passes it on. *)

From Exact Require Import Doubles.

Record pair := Pair { hi : R; lo : R; near : R; gain : R; error : R }.

Notation value x := (hi x + lo x).
Notation T := (/ 2 ^ 23).
Notation STEP := (1 / 2 ^ 73).

Definition shaped (roundings : R) (x : pair) :=
  double (hi x) /\ double (lo x) /\ double (near x) /\
  Rabs (lo x) <= T * Rabs (value x) /\
  Rabs (near x - value x) <= roundings * u * Rabs (value x) /\
  / 2 ^ 902 <= Rabs (value x) <= 2 ^ 902.

(** The pair [x] stands for the true value [t]. [K] is the allowance for second-order terms. It is 1
    for an input, grows with each operation, and stays below 1.01 for 2^33 of them in a row. *)
Definition holds (K : R) (x : pair) (t : R) :=
  1 <= K /\ shaped (3 * K) x /\ 1 <= gain x /\
  (error x = 0 /\ lo x = 0 \/ / 2 ^ 80 <= error x) /\
  (K * error x * gain x <= / 2 ^ 49 -> Rabs (t - value x) <= K * error x * gain x * Rabs (value x)).

Definition grown (K : R) := K * (1 + / 2 ^ 40).

Definition positive (x : pair) := 0 < value x.
Definition short (x : pair) := narrow 26 (hi x) /\ Rabs (lo x) <= T / 3 * Rabs (value x).
Definition exact (x : pair) := lo x = 0 /\ near x = hi x /\ gain x = 1 /\ error x = 0.

(** A static range holds [w], up to one rounding of each end. *)
Definition covers (least most w : R) :=
  least <= (1 + 2 * u) * Rabs w + 2 * tiny /\ Rabs w <= (1 + 2 * u) * most + 2 * tiny.

Definition whole_between (least most x : R) := (exists n, x = IZR n) /\ least <= Rabs x <= most.

(** The midpoints of the careful pass, and the sizes at which they do not underflow. *)
Definition double_double (h l : R) := double l /\ h = rnd (h + l).
Definition moderate (x : R) := / 2 ^ 420 <= Rabs x <= 2 ^ 420.

(** An operand may be older than the other. *)
Lemma holds_later K L x t : K <= L -> holds K x t -> holds L x t.
Proof.
  intros KL (K1 & (? & ? & ? & ? & ? & ?) & G & E & B). pose proof (Rabs_pos (value x)).
  assert (0 <= error x * gain x) by nra.
  assert (K * error x * gain x <= L * error x * gain x) by nra.
  unfold holds, shaped. repeat apply conj; try easy; try nra.
Qed.

Ltac fields := cbn [hi lo near gain error] in *.
Ltac open H := decompose [and] H; clear H.

Lemma facts K x t : K <= 1.01 -> holds K x t ->
  double (hi x) /\ double (lo x) /\ double (near x) /\ 1 <= gain x /\ 0 <= error x /\
  Rabs (lo x) <= T * Rabs (value x) /\ Rabs (near x - value x) <= 3.1 * u * Rabs (value x) /\
  / 2 ^ 902 <= Rabs (value x) <= 2 ^ 902 /\ - Rabs (value x) <= value x <= Rabs (value x) /\
  (1 - 3.1 * u) * Rabs (value x) <= Rabs (near x) <= (1 + 3.1 * u) * Rabs (value x).
Proof.
  intros HK (K1 & (? & ? & ? & ? & N & ?) & G & E & _). pose proof (abs_between (value x)).
  assert (N' : Rabs (near x - value x) <= 3.1 * u * Rabs (value x)) by nra. clear N.
  pose proof (abs_close _ _ _ N'). repeat apply conj; try easy; lra.
Qed.

Ltac operand HK H := let F := fresh in pose proof (facts _ _ _ HK H) as F; open F.

Lemma near_positive K x t : K <= 1.01 -> holds K x t -> 0 <= near x <-> positive x.
Proof. intros HK H. operand HK H. unfold positive. split_Rabs; lra. Qed.

Lemma size_positive K x t : K <= 1.01 -> holds K x t -> positive x -> near x = Rabs (near x).
Proof. intros HK H P. now rewrite Rabs_pos_eq by now apply (near_positive K x t). Qed.

(** What the guard on error*gain shows. *)
Lemma guarded K x t : K <= 1.01 -> holds K x t -> rnd (gain x * error x) <= 1 / 2 ^ 50 ->
  Rabs (t - value x) <= 1.02 / 2 ^ 50 * Rabs (value x).
Proof.
  intros HK (K1 & _ & G & E & B) H. assert (P : 0 <= gain x * error x) by nra.
  assert (R : Rabs (gain x * error x) <= gain x * error x) by bounds. apply rnd_error in R.
  assert (gain x * error x <= 1.001 / 2 ^ 50) by bounds.
  assert (K * error x * gain x <= 1.02 / 2 ^ 50) by nra.
  pose proof (Rabs_pos (value x)). eapply Rle_trans. apply B; lra. nra.
Qed.

Lemma exact_value K x t : holds K x t -> exact x -> t = hi x.
Proof.
  intros (_ & _ & _ & _ & B) (L & _ & _ & E). rewrite L, E in B.
  specialize (B ltac:(lra)). bounds.
Qed.

Definition in_range (z : R) := 1 / 2 ^ 901 <= Rabs z <= 2 ^ 901.

Lemma exact_holds K w : 1 <= K -> double w -> in_range w -> holds K (Pair w 0 w 1 0) w.
Proof.
  unfold holds, shaped, in_range. fields. intros.
  rewrite Rplus_0_r, Rminus_diag_eq, Rabs_R0 by easy.
  repeat apply conj; auto; try lra. nra.
Qed.

Lemma shape h l n g e : double h -> double l -> double n -> in_range n ->
  Rabs l <= T * Rabs (h + l) -> Rabs (n - (h + l)) <= 3 * u * Rabs (h + l) ->
    shaped 3 (Pair h l n g e).
Proof.
  unfold shaped, in_range. fields. intros ? ? ? ? ? N. pose proof (abs_close _ _ _ N).
  repeat apply conj; auto; lra.
Qed.

Lemma sum_shape h l g e : double h -> double l -> in_range (rnd (h + l)) ->
  Rabs l <= T * Rabs (h + l) -> shaped 3 (Pair h l (rnd (h + l)) g e).
Proof.
  intros Dh Dl ? ?. apply shape; auto. pose proof (sum_error h l _ Dh Dl (Rle_refl _)).
  pose proof (Rabs_pos (h + l)). lra.
Qed.

(** The gain [g] of a result is the greatest gain [m] times the condition number [c]. *)
Definition amplified (g m c : R) := 1 <= c /\ 1 <= g /\ (1 - 2 * u) * (m * c) <= g.

Lemma not_amplified m : 1 <= m -> amplified m m 1.
Proof. unfold amplified. lra. Qed.

Lemma amplify m c : 1 <= m -> 1 <= c -> amplified (rnd (m * c)) m c.
Proof.
  intros. assert (P : 1 <= m * c) by nra. pose proof (rnd_at_least_1 _ P).
  pose proof (rnd_positive (m * c)). unfold amplified. lra.
Qed.

Lemma add_step e step : 0 <= e -> STEP <= step -> (1 - 1.001 * u) * (e + step) <= rnd (e + step).
Proof. intros. apply rnd_positive. lra. Qed.

Lemma rnd_lower e : 0 <= e -> 0 <= rnd e /\ (1 - u) * e - tiny <= rnd e.
Proof.
  intros H. split. rewrite <- (rnd_exact 0) by easy. now apply rnd_le.
  assert (E : Rabs e <= e) by bounds. apply rnd_error in E. bounds.
Qed.

(** What is left to show of an operation, given relative errors [a] and [b] in its operands. *)
Definition follows (step c : R) (x y : pair) (tx ty v t : R) :=
  forall a b, 0 <= a -> 0 <= b -> (a + b + step) * c <= / 2 ^ 48 ->
  Rabs (tx - value x) <= a * Rabs (value x) -> Rabs (ty - value y) <= b * Rabs (value y) ->
  Rabs (t - v) <= (1 + / 2 ^ 42) * ((a + b + step) * c) * Rabs v.

Lemma propagate step c m K x y tx ty r t : K <= 1.01 -> holds K x tx -> holds K y ty ->
  shaped 3 r -> amplified (gain r) m c -> gain x <= m -> gain y <= m ->
  STEP <= step -> (1 - 4 * u) * (error x + error y + step) <= error r ->
  follows step c x y tx ty (value r) t -> holds (grown K) r t.
Proof.
  intros HK (K1 & _ & Gx & Ex & Bx) (_ & _ & Gy & Ey & By) S (C & G & A) Mx My St E F.
  assert (0 <= error x) by lra. assert (0 <= error y) by lra. clear Ex Ey.
  pose proof (Rabs_pos (value r)). unfold holds, grown. repeat apply conj; try apply S; try lra.
  { destruct S as (_ & _ & _ & _ & S & _). nra. }
  set (a := K * error x * gain x) in *. set (b := K * error y * gain y) in *.
  set (e := error x + error y + step) in *. assert (0 <= e) by (unfold e; lra).
  assert (0 <= K * error x) by nra. assert (0 <= K * error y) by nra.
  assert (0 <= a <= K * error x * m) by (unfold a; nra).
  assert (0 <= b <= K * error y * m) by (unfold b; nra).
  assert (1 <= K * m) by nra. assert (a + b + step <= K * e * m) by (unfold e; nra).
  assert ((a + b + step) * c <= K * e * m * c) by now apply Rmult_le_compat_r; lra.
  assert (P : (1 - 4 * u) * e * ((1 - 2 * u) * (m * c)) <= error r * gain r).
  { apply Rmult_le_compat; try easy; nra. }
  apply (Rmult_le_compat_l K) in P; [| lra].
  assert (a + b + step <= (a + b + step) * c)
    by (rewrite <- (Rmult_1_r (a + b + step)) at 1; apply Rmult_le_compat_l; lra).
  intros Small. eapply Rle_trans.
  - apply (F a b); try apply Bx; try apply By; lra.
  - apply Rmult_le_compat_r; lra.
Qed.

Lemma binary c K x y tx ty h l n g t (r := Pair h l n g (rnd (rnd (error x + error y) + STEP))) :
  K <= 1.01 -> holds K x tx -> holds K y ty -> shaped 3 r ->
  amplified g (Rmax (gain x) (gain y)) c -> follows STEP c x y tx ty (h + l) t ->
    holds (grown K) r t.
Proof.
  intros HK Hx Hy S A F. operand HK Hx. operand HK Hy.
  apply (propagate STEP c (Rmax (gain x) (gain y)) K x y tx ty); auto using Rmax_l, Rmax_r; try lra.
  subst r. fields. destruct (rnd_lower (error x + error y)). lra.
  pose proof (add_step (rnd (error x + error y)) STEP). lra.
Qed.

Lemma unary c K x tx h l n g t (r := Pair h l n g (rnd (error x + STEP))) :
  K <= 1.01 -> holds K x tx -> shaped 3 r -> amplified g (gain x) c ->
  (forall a, 0 <= a -> (a + STEP) * c <= / 2 ^ 48 -> Rabs (tx - value x) <= a * Rabs (value x) ->
   Rabs (t - (h + l)) <= (1 + / 2 ^ 42) * ((a + STEP) * c) * Rabs (h + l)) -> holds (grown K) r t.
Proof.
  intros HK Hx S A F. operand HK Hx.
  apply (propagate STEP c (gain x) K x (Pair 1 0 1 1 0) tx 1); auto; subst r; fields; try lra.
  - apply exact_holds. apply Hx. now apply double_whole. unfold in_range. rewrite Rabs_R1. lra.
  - pose proof (add_step (error x) STEP). lra.
  - intros a b Ha Hb Small Bx _. assert (0 <= b * c) by (destruct A; apply Rmult_le_pos; lra).
    eapply Rle_trans. apply (F a); lra. apply Rmult_le_compat_r. apply Rabs_pos. lra.
Qed.

(** Where nothing is amplified: [w] is the exact result for the operands as they are. *)
Lemma relative w v t a : 0 <= a -> (a + STEP) * 1 <= / 2 ^ 48 ->
  Rabs (v - w) <= STEP * Rabs w -> Rabs (t - w) <= (1 + / 2 ^ 45) * a * Rabs w ->
  Rabs (t - v) <= (1 + / 2 ^ 42) * ((a + STEP) * 1) * Rabs v.
Proof.
  intros A _ V W. pose proof (abs_close _ _ _ V). pose proof (Rabs_pos w).
  assert (0 <= a * Rabs w) by nra. assert (a * ((1 - STEP) * Rabs w) <= a * Rabs v) by nra. bounds.
Qed.

(** Two doubles that [shortened] gives. *)
Definition halves (x : pair) (a b : R) :=
  narrow 26 a /\ double a /\ Rabs b <= T / 3 * Rabs (value x) /\
  Rabs (a + b - value x) <= u * T / 3 * Rabs (value x).

Lemma short_halves K x t : holds K x t -> short x -> halves x (hi x) (lo x).
Proof.
  intros (_ & (? & _) & _) (? & ?). pose proof (Rabs_pos (value x)). repeat split; auto. bounds.
Qed.

Lemma cut_halves K x t : K <= 1.01 -> holds K x t -> finite (near x) ->
  halves x (head (near x)) (rnd (rnd (hi x - head (near x)) + lo x)).
Proof.
  intros HK Hx F. operand HK Hx. destruct (head_spec (near x)) as (N & D & C & _); auto.
  specialize (C ltac:(lra)). set (a := head _) in *. pose proof (abs_close _ _ _ C).
  rewrite (rnd_exact (hi x - a)) by (apply difference_exact; auto; bounds).
  assert (E : Rabs (hi x - a + lo x) <= T / 3.9 * Rabs (value x)) by bounds.
  pose proof (rnd_error _ _ E). repeat split; auto; bounds.
Qed.

(** Each branch of a statement, with its hypotheses and its recorded nodes as names. *)
Ltac branches := hnf; repeat match goal with |- _ /\ _ => split end; intros.

Ltac side := first
  [ eassumption | reflexivity | unfold in_range; lra
  | eapply short_halves; eassumption | eapply cut_halves; eassumption
  | eapply size_positive; eassumption | eapply near_positive; eassumption ].

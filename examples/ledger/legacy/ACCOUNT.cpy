000100* ONE ACCOUNT OF THE MASTER FILE, 48 BYTES.                       ACCOUNT
000200 01  ACCOUNT-REC.                                                 ACCOUNT
000300     05  ACCT-ID             PIC X(6).                            ACCOUNT
000400     05  ACCT-NAME           PIC X(20).                           ACCOUNT
000500     05  ACCT-STATUS         PIC X.                               ACCOUNT
000600         88  IS-OPEN         VALUE 'O'.                           ACCOUNT
000700         88  IS-FROZEN       VALUE 'F'.                           ACCOUNT
000800     05  BALANCE             PIC S9(9)V99 COMP-3.                 ACCOUNT
000900     05  OVERDRAFT           PIC 9(5) COMP-3.                     ACCOUNT
001000     05  POSTINGS            PIC 9(4) COMP.                       ACCOUNT
001100     05  LAST-POSTED         PIC 9(8) COMP-3.                     ACCOUNT
001200     05  FILLER              PIC X(5).                            ACCOUNT
